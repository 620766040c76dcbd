# docker compose up                        Turnlog alone, on SQLite
# docker compose up turnlog-postgres       with PostgreSQL
# docker compose up turnlog-eventstoredb   with the log in EventStoreDB, and the rest in SQLite
#
# Naming a service turns its profile on. The three share their ports, so run one at a time.
name: turnlog

x-environment:
  &environment # The ports are published on loopback only. Make a key before you publish them more widely.
  TURNLOG_ALLOW_KEYLESS: 'true'
  TURNLOG_ALLOWED_HOSTS: turnlog,turnlog-postgres,turnlog-eventstoredb
  TURNLOG_MASTER_KEY:
  TURNLOG_SUMMARIZER:
  TURNLOG_SUMMARIZER_MODEL:
  TURNLOG_SUMMARIZER_BASE_URL:
  TURNLOG_SUMMARIZER_API_KEY:
  TURNLOG_EMBEDDER:
  TURNLOG_EMBEDDER_MODEL:
  TURNLOG_EMBEDDER_BASE_URL:
  TURNLOG_EMBEDDER_API_KEY:
  TURNLOG_PROXY_OPENAI_URL:
  TURNLOG_PROXY_ANTHROPIC_URL:

x-turnlog: &turnlog
  build: .
  restart: unless-stopped
  # Longer than TURNLOG_DRAIN_TIMEOUT_MS.
  stop_grace_period: 30s
  ports:
    - 127.0.0.1:4780:4780
    - 127.0.0.1:4781:4781

services:
  turnlog:
    <<: *turnlog
    environment: *environment
    volumes: ['sqlite:/data']

  turnlog-postgres:
    <<: *turnlog
    profiles: [postgres]
    environment:
      <<: *environment
      TURNLOG_DATABASE: postgres://turnlog@postgres/turnlog
      PGPASSWORD: ${POSTGRES_PASSWORD:-turnlog}
    depends_on:
      postgres: { condition: service_healthy }

  postgres:
    image: postgres:17
    profiles: [postgres]
    restart: unless-stopped
    environment:
      POSTGRES_USER: turnlog
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-turnlog}
    volumes: ['postgres:/var/lib/postgresql/data']
    healthcheck:
      # Over TCP, which the temporary server of the first start does not answer.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, turnlog]
      interval: 2s
      retries: 30

  turnlog-eventstoredb:
    <<: *turnlog
    profiles: [eventstoredb]
    environment:
      <<: *environment
      TURNLOG_EVENT_STORE: esdb://eventstoredb:2113?tls=false
    volumes: ['eventstoredb-keys:/data']
    depends_on:
      eventstoredb: { condition: service_healthy }

  eventstoredb:
    image: kurrentplatform/kurrentdb:26.0.3
    profiles: [eventstoredb]
    restart: unless-stopped
    environment:
      KURRENTDB_INSECURE: 'true'
      KURRENTDB_CLUSTER_SIZE: '1'
      KURRENTDB_RUN_PROJECTIONS: None
    volumes: ['eventstoredb:/var/lib/kurrentdb']
    healthcheck:
      test: [CMD, curl, --fail, --silent, 'http://127.0.0.1:2113/health/live']
      interval: 2s
      retries: 60

volumes:
  sqlite:
  postgres:
  eventstoredb:
  eventstoredb-keys:
