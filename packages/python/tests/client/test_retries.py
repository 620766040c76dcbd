import pytest

from support.gateway import answer_with, cut_answer, lose_answer, refuse_with
from support.messages import exchanges, transcript, user
from turnlog import TurnlogConnectionError, TurnlogError
from turnlog._http import retry


@pytest.fixture
def flaky(connect, gateway, chat_id):
    return connect(gateway.url).conversation(chat_id)


def test_an_append_is_stored_once_however_many_answers_are_lost(flaky, gateway, log):
    gateway.faults = [lose_answer, cut_answer(5), answer_with(502), refuse_with(503, "store_unavailable")]
    flaky.append_messages(messages=[user("Hi")])
    assert (len(gateway.requests), transcript(log)) == (5, ["user: Hi"])
    flaky.append_messages(messages=[user("Hi")])
    assert transcript(log) == ["user: Hi", "user: Hi"]


def test_the_append_of_a_prompt_is_stored_once(flaky, gateway, log):
    gateway.faults = [lose_answer]
    assert flaky.build_context(budget=500, append={"messages": [user("Hi")]}).messages == [user("Hi")]
    assert transcript(log) == ["user: Hi"]


def test_a_key_of_the_apps_makes_a_second_call_harmless(chat):
    first, second = (chat.append_messages(messages=[user("Hi")], idempotency_key="one") for _ in range(2))
    assert first == second
    with pytest.raises(TurnlogError, match="idempotency_conflict"):
        chat.append_messages(messages=[user("Other")], idempotency_key="one")
    with pytest.raises(TurnlogError, match="printable ASCII"):
        chat.append_messages(messages=[user("Other")], idempotency_key="Zoë")


def test_a_read_is_retried_even_as_a_post(flaky, gateway, log):
    log.append_messages(messages=[user("Tea")])
    gateway.faults = [lose_answer]
    assert len(flaky.search_conversation(query="tea").hits) == 1


@pytest.mark.parametrize(
    "write",
    [
        lambda chat: chat.resend_messages(messages=exchanges(2)),
        lambda chat: chat.fork_conversation(fork_id=f"{chat.conversation_id}-fork"),
        lambda chat: chat.redact(text="build", reason="Asked"),
        lambda chat: chat.delete_conversation(),
    ],
    ids=["resend", "fork", "redact", "delete"],
)
def test_a_write_with_no_key_is_left_to_the_caller(flaky, gateway, log, write):
    log.append_messages(messages=exchanges(1))
    gateway.faults = [lose_answer]
    with pytest.raises(TurnlogConnectionError, match="interrupted"):
        write(flaky)
    assert len(gateway.requests) == 1


def test_any_call_is_retried_after_a_rate_limit(flaky, gateway):
    gateway.faults = [refuse_with(429, "rate_limited", retryAfterMs=1)]
    assert flaky.resend_messages(messages=exchanges(1)).last_turn == 1


@pytest.mark.parametrize(
    ("fault", "attempts"),
    [
        (refuse_with(429, "rate_limited", retryAfterMs=60_001), 1),
        (refuse_with(500, "internal"), 1),
        (refuse_with(503, "store_unavailable"), 5),
    ],
)
def test_retries_end(flaky, gateway, fault, attempts):
    gateway.faults = [fault] * 9
    with pytest.raises(TurnlogError):
        flaky.get_conversation()
    assert len(gateway.requests) == attempts


@pytest.mark.parametrize(("retries", "longest"), [(0, 0.2), (1, 0.4), (5, 5), (5000, 5)])
def test_waits_double_up_to_a_cap_after_the_servers_own(monkeypatch, retries, longest):
    monkeypatch.undo()
    error = TurnlogError("rate_limited", "Wait.", retry_after_ms=2000)
    assert 2 + longest / 2 <= retry.delay_seconds(error, retries) <= 2 + longest
