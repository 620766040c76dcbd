"""Sends operations over HTTP. It is written once, as coroutines, and `blocking` runs it without a loop."""
