"""The agents' own recordings are read against plain counts of their records."""

import gzip
import json

import pytest

# Every other file's last run is done.
ENDINGS = {
    "claude-code/long-agentic-session-stress": "lost",
    "claude-code/session-end": "lost",
    "claude-code/subagent-orphan-cleanup": "lost",
    "claude-code/token-quota-exhausted": "lost",
    "claude-code/token-quota-exhausted-2": "lost",
    "claude-code/user-blocking-plan-mode-approval": "lost",
    "claude-code/user-blocking-plan-mode-approval-2": "waiting",
    "claude-code/user-blocking-question": "waiting",
    "codex/session-end": "lost",
    "gemini-cli/oversized-transcript-line": "lost",
    "gemini-cli/session-end": "lost",
    "gemini-cli/subagent-orphan-cleanup": "lost",
    "gemini-cli/token-quota-exhausted": "interrupted",
    "gemini-cli/user-blocking-question": "waiting",
}


def items_of(record):
    """Yield a record's replies as text, and its tool calls as their ids."""
    item = record.get("payload", record)
    if record.get("type") == "assistant":
        yield from ((b.get("text"), b.get("id")) for b in record["message"]["content"])
    elif record.get("type") == "gemini":
        yield record["content"], None
        yield from ((None, call["id"]) for call in record.get("toolCalls", ()))
    elif item.get("role") == "assistant":
        yield item["content"][0]["text"], None
    elif item.get("type") in ("function_call", "custom_tool_call"):
        yield None, item["call_id"]


@pytest.mark.parametrize("client", ["claude-code", "codex", "gemini-cli"])
def test_each_file_has_its_words_its_calls_and_its_ending(read, shared, client):
    root = shared / "data/transcripts"
    paths = sorted((root / client).rglob("*.gz"))
    assert len(paths) > 20
    for path in paths:
        name = str(path.relative_to(root)).removesuffix(".jsonl.gz")
        own = [path, *(root / name).rglob("*.gz")]
        lines = (line for one in own for line in gzip.decompress(one.read_bytes()).splitlines())
        items = [item for line in lines for item in items_of(json.loads(line))]
        found = read(path)
        assert set(found.words) == {text for text, _ in items if text and text.strip()}, name
        assert sorted(call.id for call in found.tools) == sorted({id for _, id in items if id}), (
            name
        )
        assert found.runs[-1].status == ENDINGS.get(name, "done"), name
        assert (found.warnings, sum(run.unknown_records for run in found.runs)) == ([], 0), name


def test_claude_code_totals_are_those_that_ccusage_gives(read, shared):
    runs = read(shared / "data/transcripts/claude-code").runs
    kinds = ("input", "cache_read", "cache_write", "output")
    totals = [sum(getattr(run.tokens, kind, 0) for run in runs) for kind in kinds]
    assert totals == [50_502, 47_753_320, 1_837_368, 134_649]
    assert sum(run.cost_usd or 0 for run in runs) == pytest.approx(35.10, abs=0.01)


def test_a_codex_fork_has_only_its_own_tokens(read, shared):
    runs = read(shared / "data/transcripts/codex/fork-conversation-2.jsonl.gz").runs
    assert [run.tokens.total for run in runs] == [60_561, 30_300]
