import json
import re
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt
from report.samples import claim, every_report, function, odd_block, report, rewrite, site, whole_waves

from uniprove import render
from uniprove import results as r

AWKWARD = '<blink>a</blink> || `b` *c* [d](e) &amp; \\| "f"'
CONTROLS = "a\x1b[2J\x07\x9b\u202e\udc80\rb"


def for_every_command(text):
    return pytest.mark.parametrize("each", every_report(text), ids=lambda each: each.command)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    @property
    def tags(self):
        return [tag for tag, _ in self.elements]

    def of_class(self, name):
        return [found for _, found in self.elements if name in found.get("class", "").split()]


def page_of(each, format):
    text = render(each, format)
    return Page(MarkdownIt("commonmark").enable("table").render(text) if format == "markdown" else text)


@pytest.mark.parametrize("format", ["html", "markdown"])
@pytest.mark.parametrize("position", range(len(every_report(""))))
def test_a_users_words_stay_text(position, format):
    awkward, plain = (page_of(every_report(text)[position], format) for text in (AWKWARD, "PLAIN"))
    assert awkward.tags == plain.tags
    assert awkward.text.count(AWKWARD) == plain.text.count("PLAIN") > 0


@pytest.mark.parametrize("format", ["text", "html", "markdown", "json", "sarif"])
@for_every_command(CONTROLS)
def test_no_control_character_gets_through(each, format):
    assert render(each, format).replace("\n", "").isprintable()


@for_every_command("x")
def test_html_is_self_contained(each):
    html = render(each, "html")
    assert not re.search(r"<script|<link|src=|href=|url\(|@import", html)


def test_a_counterexample_is_a_picture_of_the_block():
    page = page_of(report("prove", claim(verdict="divergent", counterexample=odd_block())), "html")
    threads = page.of_class("lane")
    assert [len(page.of_class(kind)) for kind in ("lane", "wave", "offending", "witness")] == [130, 3, 1, 2]
    assert [n for n, thread in enumerate(threads) if thread["fill"] != threads[0]["fill"]] == [64, 129]
    assert threads[65]["x"] == threads[0]["x"]


def test_a_condition_is_a_map_of_shapes():
    refuted = claim(verdict="divergent", counterexample=odd_block(), would_hold_if=whole_waves())
    text = page_of(report("prove", refuted), "html").text
    assert "x 128 to 128, y 8, z 1" in text
    assert "x 129 to 200, y 8, z 1" in text  # 192x8 is over the limit


def test_json_of_a_claim():
    answer = json.loads(
        render(report("prove", claim(verdict="divergent", counterexample=odd_block())), "json")
    )
    [result] = answer["results"]
    example = result["counterexample"]
    assert (answer["version"], result["holds"], result["waves"], result["blocks"]) == (
        1,
        False,
        [64],
        [[65, 2, 1]],
    )
    assert {
        "wave": 64,
        "blockDim": [65, 2, 1],
        "gridDim": [1, 1, 1],
        "args": {"n": 0},
    }.items() <= example.items()
    first = {"lane": 0, "threadIdx": [64, 0, 0], "varying": {"key": str(2**63)}, "value": 1}
    assert first.items() <= example["lanes"][0].items()
    assert "stats" not in answer


def test_json_of_the_other_commands():
    answers = {each.command: json.loads(render(each, "json")) for each in every_report("x")}
    [analysed] = answers["analyze"]["functions"]
    assert analysed["values"][0] == {"name": "%x", "verdict": "divergent", "divergent_uses": []}
    assert {"name": "x", "verdict": "unsafe"}.items() <= analysed["lane_reads"][0].items()
    assert {"claim": "x", "condition": "x", "exact": True}.items() <= answers["infer"]["results"][0].items()
    assert {"name": "x", "verdict": "invalid", "miscompile": True}.items() <= answers["verify"]["results"][
        0
    ].items()
    assert answers["patch"]["results"][0]["kernels"][0]["costs"]["original"]["valu"] == 355
    assert answers["prove"]["errors"] == [{"message": "x", "place": {"file": "x", "line": 1, "column": 1}}]


@for_every_command(AWKWARD)
def test_sarif_has_the_required_structure(each):
    log = json.loads(render(each, "sarif"))
    [run] = log["runs"]
    assert log["version"] == "2.1.0"
    assert {result["ruleId"] for result in run["results"]} == {
        rule["id"] for rule in run["tool"]["driver"]["rules"]
    }
    assert run["invocations"][0]["executionSuccessful"] == (not each.errors)
    assert run["results"]
    for result in run["results"]:
        [location] = (entry["physicalLocation"] for entry in result["locations"])
        assert result["level"] in ("error", "warning", "note")
        assert result["message"]["text"]
        assert re.fullmatch(r"[\w%./~-]+", location["artifactLocation"]["uri"])
        assert all(number >= 1 for number in location.get("region", {}).values())


def sarif_results(each):
    return json.loads(render(each, "sarif"))["runs"][0]["results"]


def test_sarif_points_at_the_source_and_suppresses_what_is_allowed():
    [result] = sarif_results(
        report("analyze", function(lane_reads=(r.LaneRead(site(), "unsafe", allowed=True),)))
    )
    assert result["suppressions"] == [{"kind": "external"}]
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20kernel.hip"},
        "region": {"startLine": 12, "startColumn": 9},
    }


def test_sarif_calls_only_a_miscompile_an_error():
    rewrites = report("verify", rewrite(), rewrite(reads_inactive_lane=True), rewrite(verdict="valid"))
    assert [result["level"] for result in sarif_results(rewrites)] == ["error", "warning"]
