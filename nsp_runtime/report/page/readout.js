// The values of one residue, for the tooltip and for the readout below the tracks.

function renderResidue({ sequence, planes }, index) {
  const formatPlaceholder = (_, name, modifier) => {
    const { labels, labelNames } = report.planes[name];
    const value = planes[name][index];
    return (modifier ? labelNames : labels)[value] ?? value;
  };
  const rows = report.readoutRows.map(([title, template]) =>
    createHtml("div", {}, ...renderFacts([{ title, text: template.replace(/\{(\w+)(:name)?\}/g, formatPlaceholder) }])));
  return [createHtml("strong", {}, `${sequence[index]} ${index + 1}`), createHtml("dl", {}, ...rows)];
}

function showTooltip(residues, index, { clientX, clientY }) {
  const tooltip = getElement("tooltip");
  tooltip.replaceChildren(...renderResidue(residues, index));
  tooltip.hidden = false;
  const { offsetWidth, offsetHeight } = tooltip;
  const fitsOnRight = clientX + offsetWidth + 40 < innerWidth;
  tooltip.style.left = `${Math.max(fitsOnRight ? clientX + 20 : clientX - offsetWidth - 20, 0)}px`;
  tooltip.style.top = `${clamp(clientY + 16, 0, innerHeight - offsetHeight - 8)}px`;
}
