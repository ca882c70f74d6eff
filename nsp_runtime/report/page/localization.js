// The localization panel. evidence.py supplies its text.

const ALIGNMENT_LINE_LENGTH = 60;

function showLocalization({ prediction, evidence, diagramKey }) {
  const { hit, localization, reliability } = prediction;
  const summary = createHtml("div", {},
    createHtml("p", { id: "predicted-class" }, localization),
    renderMeterTable([["Reliability, 0 to 100", reliability / 100, reliability]]),
    createHtml("dl", { id: "evidence" }, ...renderFacts(evidence.facts)));
  for (const [title, rows] of Object.entries(evidence.probabilityTables)) summary.append(createHtml("h3", {}, title), renderMeterTable(rows));

  const panel = getElement("localization");
  panel.hidden = false;
  panel.replaceChildren(createHtml("div", { id: "cell" }, createHtml("h3", {}, "Localization"), parseSvg(report.cellDiagrams[diagramKey])), summary);
  if (hit) panel.append(renderDisclosure("alignment", `Alignment with ${hit.accession}`, renderAlignment(hit.alignment)));
  if (evidence.pathSteps.length) {
    const hint = createHtml("p", { class: "hint" }, "Each percentage is the probability of that step, given the steps before it.");
    panel.append(renderDisclosure("path", evidence.pathTitle, renderMeterTable(evidence.pathSteps), hint));
  }
}

function renderMeterTable(rows) {
  return createHtml("table", { class: "meters" }, ...rows.map(([title, fraction, text = formatPercent(fraction)]) =>
    createHtml("tr", {},
      createHtml("th", {}, title),
      createHtml("td", {}, createHtml("div", { class: "meter" }, createHtml("div", { style: `width: ${100 * fraction}%` }))),
      createHtml("td", {}, text))));
}

const renderDisclosure = (id, title, ...children) => createHtml("details", { id }, createHtml("summary", {}, title), ...children);

function renderAlignment(alignment) {
  const nextPositions = { query: alignment.query_start, hit: alignment.hit_start };
  const formatLine = (name, letters) => {
    const firstPosition = nextPositions[name];
    nextPositions[name] += letters.replaceAll("-", "").length;
    return `${name.padEnd(5)} ${String(firstPosition).padStart(6)} ${letters} ${nextPositions[name] - 1}`;
  };
  const blocks = [];
  for (let start = 0; start < alignment.query.length; start += ALIGNMENT_LINE_LENGTH) {
    const [query, hit] = [alignment.query, alignment.hit].map((letters) => letters.slice(start, start + ALIGNMENT_LINE_LENGTH));
    const matches = Array.from(query, (letter, index) => (letter === hit[index] ? "|" : " ")).join("");
    blocks.push([formatLine("query", query), " ".repeat(13) + matches, formatLine("hit", hit)].join("\n"));
  }
  return createHtml("pre", {}, blocks.join("\n\n"));
}
