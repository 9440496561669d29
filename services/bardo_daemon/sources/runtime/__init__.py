"""The runtime's WebSocket and its Server-Sent Events are sources of events."""
