"""The OTLP receiver takes traces, and the GenAI content of logs, over HTTP or gRPC."""
