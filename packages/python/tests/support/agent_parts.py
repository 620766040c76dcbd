"""An agent of the OpenAI Agents SDK, and its tools."""

from agents import Agent, function_tool


@function_tool
def weather(city: str) -> str:
    """Tells the weather."""
    return f"Rain in {city}"


@function_tool
def read_log(page: int) -> str:
    """Reads a page of the log."""
    return f"Page {page}: " + "the pod restarted and then reported healthy, " * 25


@function_tool(needs_approval=True)
def deploy() -> str:
    """Deploys the release."""
    return "Deployed"


def make_agent(**fields):
    defaults = {"name": "Helper", "model": "gpt-4.1", "instructions": "Be brief.", "tools": [weather]}
    return Agent(**{**defaults, **fields})
