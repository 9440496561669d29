"""OpenTelemetry spans are translated into run and call events here."""
