"""Real agents, each set up as the docs say. It takes FRAMEWORK TASK [TRACE_FILE]."""

import os
import sys
import time
from pathlib import Path

from opentelemetry import trace
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import (
    BatchSpanProcessor,
    ConsoleSpanExporter,
    SimpleSpanProcessor,
)


def shell(cmd: str) -> str:
    """Run a command."""
    while cmd == "wait" and not Path(os.environ["HOME"], "go-on").exists():
        time.sleep(0.05)
    if cmd.startswith("pytest"):
        return "FAILED tests/test_a.py::test_sum - AssertionError\n1 failed\nexit code 1"
    return f"ran {cmd}\nexit code 0"


def pydantic_ai(task):
    from pydantic_ai import Agent

    Agent.instrument_all()
    Agent("openai-chat:gpt-4o", name="coder", tools=[shell]).run_sync(task)


def openai_agents(task):
    from agents import Agent, Runner, function_tool, set_default_openai_api
    from openinference.instrumentation.openai_agents import OpenAIAgentsInstrumentor

    OpenAIAgentsInstrumentor().instrument()
    set_default_openai_api("chat_completions")
    Runner.run_sync(Agent("coder", model="gpt-4o", tools=[function_tool(shell)]), task)


def langgraph(task):
    from langchain.agents import create_agent
    from openinference.instrumentation.langchain import LangChainInstrumentor

    LangChainInstrumentor().instrument()
    create_agent("openai:gpt-4o", [shell], name="coder").invoke({"messages": [("user", task)]})


if __name__ == "__main__":
    framework, task, *saved = sys.argv[1:]
    provider = TracerProvider()
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    trace.set_tracer_provider(provider)
    with Path(saved[0] if saved else os.devnull).open("w") as file:
        provider.add_span_processor(SimpleSpanProcessor(ConsoleSpanExporter(out=file)))
        globals()[framework](task)
