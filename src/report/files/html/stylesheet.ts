import { markup } from '../markup.js';

export const STYLESHEET = markup`
:root {
  color-scheme: light dark;
  --page: #f4f6f9; --card: #fff; --well: #f4f6f9; --line: #dce1e8; --text: #1b2430; --quiet: #586474;
  --green: #17753a; --red: #c4262e; --amber: #8f5f00; --blue: #1a63c9; --violet: #7a4bd0; --grey: #a3aebc;
  --mono: ui-monospace, SFMono-Regular, Menlo, Consolas, "DejaVu Sans Mono", monospace;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0e1218; --card: #171d26; --well: #10151c; --line: #2c3542; --text: #e4e9f0; --quiet: #9ba7b7;
    --green: #56c878; --red: #ff7f7a; --amber: #e5b143; --blue: #62a6ff; --violet: #b595f7; --grey: #566273;
  }
}
.succeeded, .applied, .create { --tone: var(--green); }
.failed, .errored, .failure, .delete, .replace { --tone: var(--red); }
.interrupted, .declined, .blocked, .skipped, .warning, .backoff, .throttling, .update { --tone: var(--amber); }
.planned, .resource, .info, .import, .move, .forget { --tone: var(--blue); }
.gate, .verify, .bake, .deferred, .order { --tone: var(--violet); }
.unchanged, .not-started, .lane { --tone: var(--quiet); }
.plan, .batch { --tone: var(--grey); }
.comment { --tone: var(--text); }

* { box-sizing: border-box; }
body { margin: 0; background: var(--page); color: var(--text); font: 15px/1.5 system-ui, "Segoe UI", sans-serif; }
main { max-width: 1120px; margin: 0 auto; padding: 24px 16px 48px; overflow-wrap: anywhere; }
header, section { margin-bottom: 16px; padding: 20px 24px; background: var(--card); border: 1px solid var(--line); border-radius: 10px; }
header { border-top: 4px solid var(--tone); }
h1, h2, h3, p, dl, dd { margin: 0; }
h1 { font-size: 28px; line-height: 1.25; color: var(--tone); }
h2 { margin-bottom: 14px; font-size: 17px; }
h3 { font-size: 14px; }
code, pre, .label { font: 13px/1.5 var(--mono); }
code b, pre b { color: var(--tone); }
pre { margin: 10px 0 0; padding: 12px 14px; overflow-x: auto; background: var(--well); border: 1px solid var(--line); border-radius: 6px; }
pre.wrapped { white-space: pre-wrap; }
summary { padding: 4px 0; cursor: pointer; }
details > p, details > ul.plain { margin-left: 17px; }
details[open] { padding-bottom: 8px; }
.brand { font-weight: 600; letter-spacing: .04em; color: var(--quiet); }
.total { margin-top: 2px; font-size: 17px; }
.quiet, dt, th { font-size: 13px; font-weight: 400; color: var(--quiet); }
.scroll { overflow-x: auto; }
.pill { padding: 1px 9px; font-size: 12px; font-weight: 600; white-space: nowrap; color: var(--tone); border: 1px solid; border-radius: 99px; }
header dl { display: flex; flex-wrap: wrap; gap: 8px 36px; margin-top: 16px; }
ul { margin: 0; padding: 0; list-style: none; }
.plain li { padding: 2px 0; }
.cause { margin: 2px 0 6px; padding-left: 10px; font-size: 14px; border-left: 2px solid var(--amber); }

.failure, .note { padding: 2px 0 2px 16px; border-left: 3px solid var(--tone); }
.failure + .failure, .note + .note { margin-top: 18px; }
.failure h3 code { margin-right: 6px; font-size: 14px; font-weight: 600; }
.failure dl { margin: 8px 0 4px; }
.failure dl div { display: grid; grid-template-columns: 7.5em 1fr; align-items: baseline; padding: 2px 0; }
.failure dd { white-space: pre-line; }
.failure summary { font-size: 13px; color: var(--quiet); }

table { width: 100%; margin-top: 16px; border-collapse: collapse; white-space: nowrap; font-variant-numeric: tabular-nums; }
th, td { padding: 7px 10px; text-align: left; }
td { border-top: 1px solid var(--line); }
tr > :first-child { padding-left: 0; }
tr > :nth-child(n + 4) { text-align: right; }
.batches { margin-top: 0; }
.batches td:last-child { width: 70%; white-space: normal; }

.graph { display: block; width: 100%; }
.edge { fill: none; stroke: var(--quiet); stroke-width: 1.5; }
marker { fill: var(--quiet); }
.node rect { fill: var(--well); stroke: var(--tone); stroke-width: 1.5; }
.node.skipped rect, .node.not-started rect { stroke-dasharray: 5 4; }
.node circle, .node .state { fill: var(--tone); font-size: 12px; }
.node .name { fill: var(--text); font-size: 14px; font-weight: 600; }
.node .size { fill: var(--quiet); font-size: 12px; }

.legend { display: flex; flex-wrap: wrap; gap: 4px 20px; margin-bottom: 10px; font-size: 13px; color: var(--quiet); }
.swatch { display: inline-block; width: 18px; height: 10px; margin-right: 6px; }
.timeline { min-width: 640px; }
.timeline h3 { margin-top: 8px; padding: 6px 0 2px; border-top: 1px solid var(--line); }
.row { display: grid; grid-template-columns: 34% 1fr 4.2em; align-items: center; }
.row:not(.axis):hover { background: var(--well); }
/* Right to left, so that a long address loses its start and keeps its key. */
.label { padding-right: 14px; overflow: hidden; direction: rtl; text-align: left; text-overflow: ellipsis; white-space: nowrap; font-size: 12px; }
.track { position: relative; height: 24px; background: linear-gradient(to right, var(--line) 1px, transparent 1px) 0 0 / var(--tick) 100%; }
.axis b { position: absolute; padding-left: 5px; font-weight: 400; white-space: nowrap; }
.axis b, .spent { font-size: 12px; color: var(--quiet); }
.spent { text-align: right; }
.bar { position: absolute; top: 5px; height: 14px; min-width: 3px; }
.bar, .swatch { background: var(--tone); border-radius: 3px; print-color-adjust: exact; }
.backoff, .lane, .order, .bake { background: repeating-linear-gradient(135deg, var(--tone) 0 2px, var(--card) 2px 5px); }
.throttling { background: repeating-linear-gradient(90deg, var(--tone) 0 2px, var(--card) 2px 5px); }
@media (max-width: 600px) {
  header, section { padding: 16px; }
  .failure dl div { display: block; }
}
`;
