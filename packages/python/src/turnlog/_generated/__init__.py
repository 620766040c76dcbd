# Generated from the OpenAPI document by packages/python/scripts/generate.py. Do not edit.
