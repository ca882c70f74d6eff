// Renders the summary, and connects the list, the protein panel and the address.

const TALL_CHART_HEIGHT = 200;

function renderSummary() {
  document.title = getElement("title").textContent = report.title;
  getElement("subtitle").textContent = report.subtitle;
  for (const [title, source] of report.charts) {
    const chart = parseSvg(source);
    const isTall = chart.viewBox.baseVal.height > TALL_CHART_HEIGHT && report.charts.length > 3;
    getElement("overview").append(createHtml("figure", { class: isTall ? "card tall" : "card" }, createHtml("figcaption", {}, title), chart));
  }
  const { title, lines } = report.notices;
  getElement("notices").hidden = lines.length === 0;
  getElement("notices").append(createHtml("summary", {}, title), createHtml("ul", {}, ...lines.map((line) => createHtml("li", {}, line))));
  if (report.proteins.length < report.totalCount) {
    getElement("subset").textContent =
      `This page lists the first ${formatInteger(report.proteins.length)} of ${formatInteger(report.totalCount)} proteins, to limit its size. ` +
      "The charts above and the output tables include all of them.";
  }
  document.querySelector("main").hidden = false;
}

// Returns the range of residues in an exported figure, or null for the whole protein.
function getFigureRegion() {
  const region = viewer.residues && viewer.region;
  return region && region.end - region.start < viewer.length ? region : null;
}

function updateFigureScope() {
  const region = getFigureRegion();
  getElement("figure-scope").textContent = region ? `Figure of residues ${formatRange(region)}` : "Figure of the whole protein";
}

async function showProtein(protein) {
  const panel = getElement("protein");
  if (!protein) {
    panel.hidden = true;
    return viewer.clearResidues();
  }
  // Until the block is decoded, the panel's buttons would export the previous protein.
  getElement("export-one").inert = true;
  const [details, residues] = await Promise.all([loadDetails(protein), hasStructure && loadResidues(protein)]);
  if (protein !== list.selected) return;
  panel.hidden = getElement("export-one").inert = false;
  getElement("protein-id").textContent = protein.id;
  getElement("protein-description").textContent = protein.description;
  getElement("flags").replaceChildren(...renderFacts(details.flags));
  getElement("topology").replaceChildren(...renderFacts(details.topology));
  renderProteinExports(protein, details, residues, getFigureRegion);
  if (residues) viewer.showResidues(residues);
  if (details.localization) showLocalization(details.localization);
}

// Resolves when the panel shows the selected protein.
let panelUpdate;

function handleSelection(protein, cause) {
  getElement("address-error").textContent = "";
  if (protein && cause !== "address") address.setId(protein.id, cause === "filter");
  panelUpdate = showProtein(protein);
}

async function scrollToPanel() {
  await panelUpdate;
  getElement("protein").scrollIntoView({ block: "nearest" });
}

async function activatePanel() {
  address.commitEntry();
  await scrollToPanel();
  getElement(hasStructure ? "scroller" : "protein").focus({ preventScroll: true });
}

// Returns whether the report has a protein with this `id`.
function navigateToProtein(id) {
  const protein = report.proteins.find((candidate) => candidate.id === id);
  list.revealProtein(protein ?? report.proteins[0], "address");
  getElement("address-error").textContent = id === null || protein ? "" : `This report has no protein with the id "${id}". The first protein is shown.`;
  return Boolean(protein);
}

renderSummary();
const viewer = new TrackViewer(updateFigureScope);
const list = new ProteinList(handleSelection, activatePanel);
const address = new ProteinAddress(navigateToProtein);
if (navigateToProtein(address.id)) await scrollToPanel();
