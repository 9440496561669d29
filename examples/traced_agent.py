"""A small agent that knows nothing of Bardo: it only exports OpenTelemetry traces.

    pip install opentelemetry-sdk opentelemetry-exporter-otlp-proto-http
    bardo run -- python examples/traced_agent.py            # and `bardo` in another terminal
    bardo run -- python examples/traced_agent.py --stuck

Its model is a script, so it needs no key and no network. With --stuck the inventory service is
down, and the model keeps asking for the same call.
"""

import argparse
import json
import time

from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

MODEL = "scripted"
STOCK = {"kettle": 12, "teapot": 0, "strainer": 31, "cosy": 4, "caddy": 9, "tray": 2}
# Only the two clocks that need a limit use these, and they may as well be in Bardo's settings.
LIMITS = {"bardo.token_budget": 6000, "bardo.context_window": 1200}


def think(messages, item):
    """The script: words, and perhaps the arguments of a tool call."""
    last = messages[-1]
    if last["role"] == "user":
        return f"I will look the {item} up.", {"item": item}
    if "error" in (result := json.loads(last["parts"][0]["content"])):
        return "That did not work. I will try again.", {"item": item}
    return f"We have {result['count'] or 'none'} of the {item} in stock.", None


def message(role, text):
    return {"role": role, "parts": [{"type": "text", "content": text}]}


def count_tokens(value):
    return len(json.dumps(value)) // 4


class Agent:
    def __init__(self, tracer, is_stuck, pause_s):
        self.span, self.is_stuck, self.pause_s = tracer.start_as_current_span, is_stuck, pause_s

    def answer(self, item, turns):
        """How many of its turns it has left."""
        messages = [message("user", f"Do we have a {item} in stock?")]
        with self.span("invoke_agent clerk", attributes={"gen_ai.operation.name": "invoke_agent"}):
            while turns:
                turns -= 1
                if (arguments := self.chat(messages, item)) is None:
                    break
                try:
                    result = self.check_stock(arguments)
                except ConnectionError as error:
                    result = {"error": str(error)}
                messages.append(message("tool", json.dumps(result)))
        return turns

    def chat(self, messages, item):
        with self.span(f"chat {MODEL}") as span:
            time.sleep(self.pause_s)
            words, arguments = think(messages, item)
            reply = message("assistant", words)
            if arguments:
                call = {"type": "tool_call", "name": "check_stock", "arguments": arguments}
                reply["parts"].append(call)
            span.set_attributes(
                {
                    "gen_ai.operation.name": "chat",
                    "gen_ai.request.model": MODEL,
                    "gen_ai.input.messages": json.dumps(messages),
                    "gen_ai.output.messages": json.dumps([reply]),
                    "gen_ai.usage.input_tokens": count_tokens(messages),
                    "gen_ai.usage.output_tokens": count_tokens(reply),
                }
            )
        messages.append(reply)
        return arguments

    def check_stock(self, arguments):
        about = {
            "gen_ai.operation.name": "execute_tool",
            "gen_ai.tool.name": "check_stock",
            "gen_ai.tool.call.arguments": json.dumps(arguments),
        }
        with self.span("execute_tool check_stock", attributes=about) as span:
            time.sleep(self.pause_s / 3)
            if self.is_stuck:
                raise ConnectionError("the inventory service refused the connection")
            result = {"count": STOCK[arguments["item"]]}
            span.set_attribute("gen_ai.tool.call.result", json.dumps(result))
        return result


def main():
    parser = argparse.ArgumentParser(description="An agent that exports OpenTelemetry traces.")
    parser.add_argument("--stuck", action="store_true", help="get stuck in a failing loop")
    parser.add_argument("--pause", type=float, default=1.5, help="seconds for each model call")
    options = parser.parse_args()
    name = "stuck-clerk" if options.stuck else "clerk"
    provider = TracerProvider(resource=Resource.create({"service.name": name, **LIMITS}))
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    agent, turns = Agent(provider.get_tracer("clerk"), options.stuck, options.pause), 2 * len(STOCK)
    for item in STOCK:
        turns = turns and agent.answer(item, turns)
    provider.shutdown()


if __name__ == "__main__":
    main()
