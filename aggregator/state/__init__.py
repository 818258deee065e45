"""The state: one JSON document that serves as the cache, and as the input of a merge.

Only `encoding` imports the serialisation library, and only runs that use a cache or a state import `encoding`.
"""
