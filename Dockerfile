# The full image has the compiler that better-sqlite3 needs where no prebuilt binary fits.
FROM node:24-bookworm AS build
WORKDIR /app
COPY . .
RUN npm ci && npm prune --omit=dev --ignore-scripts

FROM node:24-bookworm-slim
WORKDIR /app
COPY --from=build /app/package.json /app/LICENSE ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
RUN chmod +x dist/apps/cli/src/main.js \
  && ln -s /app/dist/apps/cli/src/main.js /usr/local/bin/turnlog \
  && install -d -o node -g node /data

ENV NODE_ENV=production TURNLOG_HOST=0.0.0.0 TURNLOG_DATABASE=/data/turnlog.db
USER node
VOLUME /data
EXPOSE 4780 4781
HEALTHCHECK --interval=10s --start-period=20s CMD ["node", "-e", \
  "fetch(`http://127.0.0.1:${process.env.TURNLOG_PORT || 4780}/health/ready`).then((answer) => process.exit(answer.ok ? 0 : 1))"]
ENTRYPOINT ["turnlog"]
CMD ["serve"]
