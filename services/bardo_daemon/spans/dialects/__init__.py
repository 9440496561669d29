"""A dialect restates one library's spans in the GenAI conventions."""
