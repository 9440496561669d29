"""Serving other machines over TCP, from a thread that relays to the local sockets."""
