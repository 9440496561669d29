import re

import pytest
from markdown_it import MarkdownIt

from tests.support.browser import chromium, emulate, site
from tests.support.logs import START, jsonl, mood
from tests.support.runs import FAILING, ended, model, of, prompt, shell, timed, tool

KEY = "sk-ant-api03-" + "Ab3" * 30


@pytest.fixture
def log(tmp_path):
    def write(events):
        (path := tmp_path / "runs.jsonl").write_bytes(jsonl(*timed(events)))
        return path

    return write


def letters(text):
    """The pictures of the body hold their words without spaces."""
    return (text if isinstance(text, str) else text.read_text()).replace(" ", "")


def two_runs():
    def edit(path, **more):
        return tool("Edit", {"file_path": path, "old_string": "1", "new_string": "2"}, **more)

    first = [prompt(project="shop"), model(cost_usd=1.0), shell("ls"), edit("a.py")]
    first += [
        {"type": "run.waiting", "reason": "approval"},
        edit("b.py", outcome="denied"),
        ended(),
    ]
    tries = [one for _ in range(3) for one in (model(cost_usd=0.25), shell(output=FAILING))]
    second = [prompt(project="blog"), shell("ls"), *tries, model(name="ours"), ended(error="boom")]
    return [*of("ann", first, run="one"), *of("bob", second, run="two")]


def test_the_digest_adds_up(bardo, log):
    digest = bardo.json("report", log(two_runs()), "--since", "1h", "--json")

    def listed(name, *keys):
        return [tuple(one[key] for key in keys) for one in digest[name]]

    assert digest["outcomes"] == {"done": 1, "failed": 1}
    assert listed("errors", "run", "call", "count") == [("bob/two", "shell", 3)]
    assert listed("stuck_spells", "calls", "cost_usd") == [(3, 0.5)]
    assert (listed("waits", "seconds"), digest["waited_s"]) == ([(2,)], 2)
    assert listed("by_project", "name", "cost_usd") == [("shop", 1.0), ("blog", 0.75)]
    assert listed("by_model", "name", "cost_usd", "unpriced_calls") == [
        ("gpt-4o", 1.75, 0),
        ("ours", None, 1),
    ]
    assert listed("files_changed", "path", "project") == [("a.py", "shop")]


def test_what_came_before_the_range_is_neither_counted_nor_shared(bardo, log, tmp_path):
    night = {"timestamp": START + 90_000}
    file = log(
        [prompt(), model("Old words", cost_usd=5.0), model("New words", cost_usd=1.0, **night)]
    )
    assert bardo.json("report", file, "--since", "1h", "--json")["total"]["cost_usd"] == 1.0
    bardo.run("report", file, "--since", "1h", "-o", page := tmp_path / "x.html")
    assert letters("New words") in letters(page) and letters("Old words") not in letters(page)


def test_a_runs_page_has_no_word_of_its_golems_other_runs(bardo, log, tmp_path):
    others = of("g", [prompt("Zebra"), model("Zebra"), ended(error="Zebra")], run="theirs")
    file = log([*others, *of("g", [prompt(), model("Mine"), ended()], run="mine")])
    bardo.run("report", file, "--run", "mine", "-o", page := tmp_path / "x.html")
    assert "Mine" in letters(page) and "Zebra" not in letters(page)


def test_the_totals_of_real_transcripts_are_those_of_their_runs(bardo, shared):
    folder = next((shared / "data").glob("**/gemini-cli"))
    digest = bardo.json("report", folder, "--since", "start", "--json")
    for kind, count in digest["total"]["tokens"].items():
        assert count == sum(run["tokens"][kind] for run in digest["runs"])
    assert digest["total"]["tokens"]["input"]


def test_a_comparison_says_where_two_runs_diverge(bardo, log):
    file = log(two_runs())
    text = bardo.run("report", file, "--run", "one", "--compare", "bob").stdout.decode()
    assert "They diverge at tool call 2, after 1 call in common." in text
    assert re.search(r'B +2 +failed +shell\(cmd="pytest"\)', text)
    same = bardo.json("report", file, "--run", "one", "--compare", "ann/one", "--json")
    assert same["diverge_at"] is None


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        ("report --since 2999-01-01", "the range is empty"),
        ("report --run three", "no run is called three"),
        ("report --compare one", "add --run"),
        ("report --since 1h --from +1s", "are for a life"),
        ("report -o OUT.pdf", "but not .pdf"),
        ("report --json -o OUT.html", "would not hold json"),
        ("frame -o OUT.gif", "but not .gif"),
        ("frame --format text -o OUT.png", "would not hold text"),
        ("clip -o OUT.jsonl", "but not .jsonl"),
        ("export -o OUT.md", "but not .md"),
    ],
)
def test_what_cannot_be_written_is_refused(bardo, log, tmp_path, args, cause):
    command, *flags = args.replace("OUT", str(tmp_path / "out")).split()
    assert cause in bardo.run(command, log(two_runs()), *flags, exit=2).stderr.decode()
    assert not [*tmp_path.glob("out.*")]


@pytest.mark.parametrize(
    ("command", "suffix", "opening"),
    [("frame", "PNG", b"\x89PNG"), ("report", "html", b"<!doctype"), ("report", "md", b"# Report")],
)
def test_a_suffix_is_obeyed_for_a_life_too(bardo, log, tmp_path, command, suffix, opening):
    bardo.run(command, log([mood(0.1, 0.2, 0.3)] * 2), "-o", out := tmp_path / f"out.{suffix}")
    assert out.read_bytes().startswith(opening)


def hostile_run(url):
    name = f'"><img src={url}/n onerror=document.title=1>{{{{7*7}}}}'
    text = (
        f"{name}</pre></title></style></svg><script>document.title=1</script>\x1b[2J\u202e\n"
        f"![x]({url}/i) [y](javascript:1) <{url}/a> {url}/b | `\n```\n<iframe src={url}/f>\n{KEY} "
        + "w"
        * 300
    )
    edit = {"file_path": text, "old_string": text, "new_string": text + "!"}
    failures = [tool(name, {text: text}, text, error=text) for _ in range(3)]
    story = [prompt(text, project=name), model(text, name=name), tool("Edit", edit, id="p")]
    story += [
        tool(name, text, text, parent="p", agent=name),
        {"type": "run.waiting", "reason": text},
    ]
    return of(name, [*story, *failures, ended(error=text, text=text)], run=name)


def test_markdown_holds_no_markup_of_the_agents(bardo, log):
    file = log(hostile_run("http://127.0.0.1:9"))
    text = bardo.run("report", file, "--run", '"', "--format", "markdown").stdout.decode()
    page = MarkdownIt("commonmark").enable("table").render(text)
    ours = {"h1", "h2", "p", "strong", "pre", "code", "table", "thead", "tbody", "tr", "th", "td"}
    assert {*re.findall(r"<(\w+)", page)} <= ours
    assert KEY[:20] not in text and not {*"\x1b\u202e"} & {*text}


def test_the_page_is_inert_and_readable_in_a_real_browser(bardo, log):
    with site() as (url, pages, asked), chromium() as browser:
        file = log(hostile_run(url))
        for n, flags in enumerate(
            [["--since", "1h"], ["--run", '"'], ["--run", '"', "--compare", '"']]
        ):
            page = bardo.run("report", file, *flags, "--format", "html").stdout
            assert KEY[:20].encode() not in page and not {*"\x1b\u202e"} & {*page.decode()}
            # Without its policy, only the escaping protects it.
            pages[f"/{n}"], removed = re.subn(rb"<meta http-equiv[^>]*>", b"", page)
            assert removed == 1
        for path in pages:
            browser.get(url + path)
            run = browser.execute_script
            assert run("return document.querySelector('script, img, iframe, [onerror]')") is None
            assert run("return [...document.links].every(a => a.hash.startsWith('#run'))")
            shown = run("return document.body.innerText")
            assert "<script>document.title=1</script>" in shown and "{{7*7}}" in shown
            for part in (".body text", ".plot polyline", ".waterfall i", ".added", ".nested"):
                assert run(f"return document.querySelector('{part}')"), part
            papers = set()
            for scheme in ("light", "dark"):
                emulate(browser, 360, scheme)
                papers.add(run("return getComputedStyle(document.body).backgroundColor"))
                assert run("return document.documentElement.scrollWidth") <= 360
            assert len(papers) == 2
        assert asked == [*pages]
