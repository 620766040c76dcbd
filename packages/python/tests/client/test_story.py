from support.messages import RULE, assistant, exchanges, user

BUDGET = 300
FAULTY_SUMMARIES = {
    4: "The user wants a deployment.",
    8: "The user wants a deployment. Release 2.4 is on staging.",
    12: "The user wants a deployment. Release 2.4 passed every check.",
}


def test_the_readme_story_from_the_lost_rule_to_the_repair(chat):
    chat.put_conversation(
        instructions="You are a release assistant.",
        settings={"auto_summarize": False, "strategy": "summary", "keep_turns": 2, "budget": BUDGET},
    )
    opening = [user(f"Deploy to staging. {RULE}"), assistant("Understood. I am building release 2.4.")]
    appended = chat.append_messages(messages=[*opening, *exchanges(12)])

    # The app's own summarizer drops the rule, and two later summaries build on that one.
    chain = []
    for last_turn, text in FAULTY_SUMMARIES.items():
        inputs = [
            {"summary_id": one.summary_id, "summary_revision": one.summary_revision} for one in chain[-1:]
        ]
        summary = chat.publish_summary(
            first_turn=1,
            last_turn=last_turn,
            text=text,
            inputs=inputs,
            source_history_revision=appended.history_revision,
            summarizer_version="careless-v1",
        )
        chain.append(summary)
    faulty_id = chain[0].summary_id
    before = chat.build_context(
        append={"messages": [user("Staging looks good. What is next for production?")]}
    )
    assert RULE not in str(before.messages)

    explained = chat.explain(text="needs approval")
    assert (explained.cause, explained.summary_id, explained.source_turns) == (
        "summary_dropped",
        faulty_id,
        [1],
    )
    assert any(lost.summary_id == faulty_id and RULE in lost.quote for lost in chat.drift().lost)

    repair = chat.repair_summary(faulty_id, reason="Lost a constraint", must_include=[RULE], wait=True)
    assert (repair.status, repair.affected_prompts) == ("succeeded", 1)
    assert [(one.status, one.summary_revision) for one in chat.iter_summaries()] == [("valid", 2)] * 3

    after = chat.build_context()
    assert RULE in str(after.messages)
    assert after.tokens <= BUDGET
    replayed = chat.get_receipt(before.receipt.receipt_id)
    assert (replayed.exact, replayed.messages) == (True, before.messages)
    assert chat.verify().ok
