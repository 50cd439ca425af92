"""The summary as one HTML file. It keeps to tables, images and simple CSS, which Qt can also print."""

from base64 import b64encode
from collections.abc import Iterable

from sid_desktop.meetings.document import Document
from sid_desktop.meetings.formats.prose import facts, share, speaker, spoken
from sid_desktop.meetings.spans import Spans
from sid_desktop.meetings.voices import by_voice
from sid_desktop.quantities import clock
from sid_desktop.store.colours import SHADES, UNKNOWN_SHADE
from sid_desktop.store.logs import Span

LANE_WIDTH, LANE_HEIGHT = 480, 16

_TEMPLATE = """\
<!DOCTYPE html>
<html>
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{{ document.title }}</title>
<style>
body { font-family: system-ui, "Segoe UI", sans-serif; color: #1a1f29; background: #ffffff; }
main { display: block; max-width: 44em; margin: 2em auto; padding: 0 1em; }
h1 { margin-bottom: 4px; }
h2 { margin-top: 24px; margin-bottom: 8px; }
table { border-collapse: collapse; }
th, td { padding: 4px 10px 4px 0; }
th, .muted { color: #5a6473; font-weight: normal; }
.ruled th, .ruled td { border-bottom: 1px solid #d8dce3; }
</style>
</head>
<body>
<main>
<h1 dir="auto">{{ document.title }}</h1>
<p class="muted">{{ facts(document) }}</p>
{% if document.voices %}
<h2>Who was there</h2>
<table class="ruled" width="100%">
<tr><th align="left">Person</th>
{% for heading in ["Share of talk", "Talk time", "Turns", "Interruptions"] %}
<th align="right">{{ heading }}</th>
{% endfor %}
</tr>
{% for voice in document.voices %}
<tr><td><span style="color: {{ shades[voice.who] }}">●</span> <bdi>{{ voice.title }}</bdi></td>
{% for figure in [share(voice), clock(voice.seconds), voice.turns, voice.interruptions] %}
<td align="right">{{ figure }}</td>
{% endfor %}
</tr>
{% endfor %}
</table>
<h2>Timeline</h2>
<table>
{% for voice in document.voices %}
<tr><td><bdi>{{ voice.title }}</bdi></td>
<td colspan="2"><img src="{{ lanes[voice.who] }}" width="{{ width }}" height="{{ height }}"
 alt="When {{ voice.title }} spoke"></td></tr>
{% endfor %}
<tr><td></td><td class="muted">0:00</td><td class="muted" align="right">{{ clock(document.end) }}</td></tr>
</table>
{% else %}
<p>Nobody spoke.</p>
{% endif %}
{% if document.has_words %}
<h2>What was said</h2>
{% for turn in spoken(document) if turn.words %}
<p><span style="color: {{ shades[turn.who] }}">●</span> <b><bdi>{{ speaker(turn) }}</bdi></b>
<span class="muted">{{ clock(turn.start) }}</span><br><bdi>{{ turn.text }}</bdi></p>
{% endfor %}
{% endif %}
</main>
</body>
</html>
"""


def as_html(document: Document) -> str:
    from jinja2 import Template

    shades = {v.who: UNKNOWN_SHADE if v.colour is None else SHADES[v.colour] for v in document.voices}
    lanes = {
        who: _lane(Spans.of(turns), document.end, shades[who])
        for who, turns in by_voice(document.turns).items()
    }
    helpers = {helper.__name__: helper for helper in (speaker, clock, facts, share, spoken)}
    return Template(_TEMPLATE, autoescape=True, trim_blocks=True, keep_trailing_newline=True).render(
        helpers, document=document, shades=shades, lanes=lanes, width=LANE_WIDTH, height=LANE_HEIGHT
    )


def _lane(spans: Iterable[Span], seconds: float, shade: str) -> str:
    # Drawn larger than it is shown, as Qt prints an image at its own size in pixels.
    width, height = 4 * LANE_WIDTH, 4 * LANE_HEIGHT
    scale = width / (seconds or 1)
    blocks = "".join(
        f'<rect x="{start * scale:.1f}" width="{max((end - start) * scale, 1):.1f}" height="{height}"/>'
        for start, end in spans
    )
    image = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" '
        f'height="{height}"><rect width="{width}" height="{height}" fill="#ebedf1"/>'
        f'<g fill="{shade}">{blocks}</g></svg>'
    )
    return "data:image/svg+xml;base64," + b64encode(image.encode()).decode()
