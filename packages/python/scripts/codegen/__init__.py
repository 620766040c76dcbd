"""Turns the OpenAPI document into Python source. Each module but `api` writes one kind of file."""
