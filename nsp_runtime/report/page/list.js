// The protein list: filtering, sorting, pagination and selection. columns.py defines its columns.

const PAGE_SIZE = 10;
const VALUE_FORMATTERS = { text: String, integer: formatInteger, fraction: formatPercent };
// A column that is empty for every protein is omitted.
const COLUMNS = Object.entries(report.columns)
  .map(([key, column]) => ({ key, isNumeric: column.kind !== "text", ...column }))
  .filter(({ key, isListed }) => isListed && report.proteins.some((protein) => protein[key] !== ""))
  .sort((a, b) => b.isPrimary - a.isPrimary);
const FILTER_IDS = ["search", "location-filter", "association-filter", "reliability-filter", "topology-filter"];

function populateFilter(id, options) {
  getElement(id).hidden = options.length === 0;
  getElement(id).append(...options.map((name) => createHtml("option", {}, name)));
}

class ProteinList {
  // `onSelect(protein, cause)` receives null if no protein matches. `cause` is "user", "filter" or "address".
  // `onActivate()` is called when the user asks to see the selected protein.
  constructor(onSelect, onActivate) {
    Object.assign(this, { onSelect, onActivate, sorted: report.proteins, body: getElement("list").tBodies[0] });
    const searchableKeys = Object.keys(report.columns).filter((key) => report.columns[key].isSearchable);
    this.searchTexts = new Map(report.proteins.map((protein) => [protein, searchableKeys.map((key) => protein[key]).join(" ").toLowerCase()]));
    this.headers = COLUMNS.map((column) => {
      const header = createHtml("th", { class: column.isNumeric ? "number" : "" });
      return populateElement(header, {}, createHtml("button", { click: () => this.sortBy(column, header) }, column.title));
    });
    getElement("list").tHead.append(createHtml("tr", {}, ...this.headers));
    getElement("localization-filters").hidden = !hasLocalization;
    populateFilter("location-filter", Object.keys(report.locationFilters));
    populateFilter("association-filter", [...new Set(report.proteins.map((protein) => protein.membrane_association))].filter(Boolean).sort());
    populateFilter("topology-filter", report.topologyFeatures);
    for (const id of FILTER_IDS) getElement(id).oninput = () => this.handleFilterInput();
    getElement("search").onkeydown = (event) => this.handleSearchKey(event);
    getElement("previous").onclick = () => this.showPage(this.pageStart - PAGE_SIZE);
    getElement("next").onclick = () => this.showPage(this.pageStart + PAGE_SIZE);
    this.applyFilters();
  }

  // Numbers are first sorted in descending order, and text in ascending order.
  sortBy({ key, isNumeric }, header) {
    const isAscending = header.ariaSort ? header.ariaSort === "descending" : !isNumeric;
    for (const otherHeader of this.headers) otherHeader.ariaSort = null;
    header.ariaSort = isAscending ? "ascending" : "descending";
    const compareValues = isNumeric ? (a, b) => a - b : new Intl.Collator("en", { numeric: true }).compare;
    this.sorted = report.proteins.toSorted((a, b) => compareValues(a[key], b[key]) * (isAscending ? 1 : -1));
    this.applyFilters();
  }

  applyFilters() {
    const terms = getElement("search").value.toLowerCase().split(/\s+/);
    const classes = report.locationFilters[getElement("location-filter").value];
    const association = getElement("association-filter").value;
    const feature = getElement("topology-filter").value;
    const minReliability = Number(getElement("reliability-filter").value);
    this.listed = this.sorted.filter((protein) =>
      (!classes || protein.classes.some((name) => classes.includes(name))) &&
      (!association || protein.membrane_association === association) &&
      (!feature || protein.features.includes(feature)) &&
      (!minReliability || protein.reliability >= minReliability) &&
      terms.every((term) => this.searchTexts.get(protein).includes(term)));
    renderListExports(this.listed);
    this.showPage(0);
  }

  // Selects an exact id match, else keeps the selection if it still matches, else selects the first match.
  handleFilterInput() {
    this.applyFilters();
    const query = getElement("search").value.trim();
    const exactMatch = this.listed.find((protein) => protein.id === query);
    if (exactMatch) this.revealProtein(exactMatch, "filter");
    else if (!this.listed.includes(this.selected)) this.selectProtein(this.listed[0] ?? null, "filter");
  }

  // Selects `protein` and shows its page. Filters that exclude it are cleared.
  revealProtein(protein, cause) {
    if (!this.listed.includes(protein)) {
      for (const id of FILTER_IDS) getElement(id).value = "";
      this.applyFilters();
    }
    this.showPage(PAGE_SIZE * Math.floor(this.listed.indexOf(protein) / PAGE_SIZE));
    this.selectProtein(protein, cause);
  }

  selectProtein(protein, cause) {
    if (protein === this.selected) return;
    this.selected = protein;
    this.markSelectedRow();
    this.onSelect(protein, cause);
  }

  showPage(pageStart) {
    this.pageStart = pageStart;
    this.page = this.listed.slice(pageStart, pageStart + PAGE_SIZE);
    this.body.replaceChildren(...this.page.map((protein) => this.renderRow(protein)));
    this.markSelectedRow();
    const end = pageStart + this.page.length;
    getElement("range").textContent = end ? `${formatRange({ start: pageStart, end })} of ${formatInteger(this.listed.length)}` : "No protein matches.";
    getElement("previous").disabled = pageStart === 0;
    getElement("next").disabled = end === this.listed.length;
  }

  // The rows share one tab stop; the arrow keys move between them.
  markSelectedRow() {
    const selectedIndex = this.page.indexOf(this.selected);
    [...this.body.rows].forEach((row, index) => {
      row.ariaCurrent = index === selectedIndex;
      row.tabIndex = index === Math.max(selectedIndex, 0) ? 0 : -1;
    });
  }

  renderRow(protein) {
    const cells = COLUMNS.map(({ key, kind, isNumeric }) => {
      const text = VALUE_FORMATTERS[kind](protein[key]);
      const cell = createHtml("td", isNumeric ? { class: `${key} number` } : { class: key, title: text }, createHtml("div", {}, text));
      if (key === "localization" && protein.other_locations) cell.append(createHtml("div", { class: "other-locations" }, `also ${protein.other_locations}`));
      return cell;
    });
    const activateRow = () => {
      this.selectProtein(protein, "user");
      this.onActivate();
    };
    const keydown = (event) => {
      const row = event.currentTarget;
      if (event.key === "Enter") activateRow();
      else if (event.key === "ArrowDown") row.nextElementSibling?.focus();
      else if (event.key === "ArrowUp") (row.previousElementSibling ?? getElement("search")).focus();
      else return;
      event.preventDefault();
    };
    return createHtml("tr", { click: activateRow, keydown }, ...cells);
  }

  handleSearchKey(event) {
    if (!this.selected || event.isComposing) return;
    if (event.key === "Enter") this.onActivate();
    else if (event.key === "ArrowDown") this.body.rows[0].focus();
    else return;
    event.preventDefault();
  }
}
