"""The functions that the tests give to agents as tools."""


def weather(city: str) -> str:
    """Tells the weather."""
    return f"Rain in {city}"


def read_log(page: int) -> str:
    """Reads a page of the log."""
    return f"Page {page}: " + "the pod restarted and then reported healthy, " * 25


TOOL_TURN = ["user: Weather?", "call: weather", "tool: Rain in Oslo", "assistant: Rain."]
"""The transcript of a turn that uses `weather`."""
