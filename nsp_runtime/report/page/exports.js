// Downloads of figures, tables and sequences. Text fields arrive already quoted, in `tsvFields`.

const REVOKE_URL_DELAY_MS = 60_000;

function downloadFile(fileName, content) {
  const href = URL.createObjectURL(new Blob([content]));
  createHtml("a", { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), REVOKE_URL_DELAY_MS);
}

const formatTsvLine = (fields) => `${fields.join("\t")}\n`;

// Concatenates `formatProtein(details, protein)` in the order of `proteins`. They are
// visited in input order, so that each block is decoded once.
async function formatProteins(proteins, header, formatProtein) {
  const parts = new Map(proteins.map((protein) => [protein, null]));
  for (const protein of report.proteins) {
    if (parts.has(protein)) parts.set(protein, await formatProtein(await loadDetails(protein), protein));
  }
  return new Blob([header, ...parts.values()]);
}

const formatFasta = (proteins) => formatProteins(proteins, "", ({ header, sequence }) => `>${header}\n${sequence}\n`);

function formatProteinTable(proteins) {
  const header = formatTsvLine(Object.keys(report.columns).filter((key) => report.columns[key].isExported));
  return formatProteins(proteins, header, ({ tsvFields }) => formatTsvLine(tsvFields));
}

function formatResidueTable(proteins) {
  const header = formatTsvLine(["id", "n", "aa", ...report.residueColumns]);
  return formatProteins(proteins, header, async ({ tsvFields: [idField] }, protein) => {
    const { sequence, planes } = await loadResidues(protein);
    const formatValue = (name, index) => {
      const value = planes[name][index];
      return report.planes[name].labels[value] ?? value / report.planes[name].divisor;
    };
    const lines = Array.from(sequence, (letter, index) =>
      formatTsvLine([idField, index + 1, letter, ...report.residueColumns.map((name) => formatValue(name, index))]));
    // A Blob keeps a proteome's table out of the JavaScript heap.
    return new Blob([lines.join("")]);
  });
}

// `getFileName` and `createContent` are called on each click.
function createExportButton(label, getFileName, createContent) {
  return createHtml("button", {
    async click({ target }) {
      if (target.ariaBusy) return;
      target.ariaBusy = true;
      try {
        downloadFile(getFileName(), await createContent());
      } finally {
        target.ariaBusy = null;
      }
    },
  }, label);
}

// `getRegion` returns the range of residues to draw, or null for the whole protein.
function renderProteinExports(protein, details, residues, getRegion) {
  const stem = [...protein.id.replace(/[^\p{L}\p{N}_-]+/gu, "_")].slice(0, 60).join("");
  const getFigureStem = (region = getRegion()) => (region ? `${stem}_${region.start + 1}-${region.end}` : stem);
  const drawRegion = () => drawFigure(protein, details, residues, getRegion() ?? { start: 0, end: protein.length });
  const buttons = [
    createExportButton("SVG", () => `${getFigureStem()}.svg`, drawRegion),
    createExportButton("PNG", () => `${getFigureStem()}.png`, () => rasterizeFigure(drawRegion())),
    createHtml("span", { class: "muted" }, "Data"),
    hasStructure && createExportButton("Residues", () => `${stem}.tsv`, () => formatResidueTable([protein])),
    hasLocalization && createExportButton("Evidence", () => `${stem}.json`, () => JSON.stringify(details.localization.prediction, null, 2)),
    createExportButton("FASTA", () => `${stem}.fasta`, () => formatFasta([protein])),
  ];
  getElement("export-one").replaceChildren(getElement("figure-scope"), ...buttons.filter(Boolean));
}

function renderListExports(proteins) {
  const count = formatInteger(proteins.length);
  const buttons = [
    createExportButton("Table", () => "report-proteins.tsv", () => formatProteinTable(proteins)),
    hasStructure && createExportButton("Residues", () => "report-residues.tsv", () => formatResidueTable(proteins)),
    createExportButton("FASTA", () => "report-proteins.fasta", () => formatFasta(proteins)),
  ].filter(Boolean);
  for (const button of buttons) button.disabled = proteins.length === 0;
  const title = proteins.length < report.totalCount ? `Export ${count} listed` : `Export all ${count}`;
  getElement("export-all").replaceChildren(createHtml("span", { class: "muted" }, title), ...buttons);
}
