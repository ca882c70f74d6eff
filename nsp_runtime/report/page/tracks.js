// SVG rendering of the tracks that tracks.py defines, for the viewer and for exported figures.
//
// A projection maps residues to pixels: `scale` is pixels per residue, `getX` converts a
// residue index, and the residues from `start` to `end` (exclusive) are drawn.

const TITLE_WIDTH = 92;
const RULER_HEIGHT = 40;
const TRACK_GAP = 10;
const TRACKS_HEIGHT = report.tracks.reduce((sum, track) => sum + track.height + TRACK_GAP, RULER_HEIGHT);
const MIN_LETTER_SCALE = 9;
const MIN_TICK_SPACING = 70;
const TICK_STEPS = [5, 10, 20, 50, 100, 200, 500, 1e3, 2e3, 5e3, 1e4, 2e4, 5e4];

const fillPath = (d, color) => createSvg("path", { d, fill: report.colors[color] });
const strokePath = (d, width) => createSvg("path", { d, fill: "none", stroke: report.colors.muted, "stroke-width": width });
const drawText = (x, y, text, anchor = "start", color = "muted", size = 11) =>
  createSvg("text", { x, y, "text-anchor": anchor, fill: report.colors[color], "font-size": size }, text);
const traceBox = (left, right, top, height) => `M${left} ${top}H${right}v${height}H${left}Z`;

const textContext = new OffscreenCanvas(1, 1).getContext("2d");

function measureText(text, size) {
  textContext.font = `${size}px sans-serif`;
  return textContext.measureText(text).width;
}

// Residue `origin`, which may be fractional, is at x = 0.
function createProjection(origin, end, scale) {
  return { start: Math.floor(origin), end: Math.ceil(end), scale, getX: (index) => +((index - origin) * scale).toFixed(2) };
}

// Calls `drawTrack(track, top)` for each track, from top to bottom.
function stackTracks(tracks, top, gap, drawTrack) {
  return tracks.flatMap((track) => {
    const elements = drawTrack(track, top);
    top += track.height + gap;
    return elements;
  });
}

function drawTrackTitles() {
  return createSvg("g", {}, ...stackTracks(report.tracks, RULER_HEIGHT, TRACK_GAP, ({ title, height, threshold }, top) => {
    const text = threshold === undefined ? title : `${title} ${threshold}%`;
    return drawText(TITLE_WIDTH - 8, top + height * (1 - (threshold ?? 50) / 100) + 4, text, "end");
  }));
}

// Returns one SVG element per glyph.
function drawLegendEntries() {
  return report.tracks.flatMap((track) => track.glyphs).map((glyph) => {
    const glyphWidth = glyph.shape === "box" ? 14 : 28;
    return createSvg("svg", { width: Math.ceil(glyphWidth + measureText(glyph.name, 12)) + 20, height: 20 },
      ...drawGlyphs(glyph, [[0, glyphWidth]], 3, 14),
      drawText(glyphWidth + 5, 14, glyph.name, "start", "text", 12));
  });
}

function drawTracks({ sequence, planes }, projection) {
  return createSvg("g", {},
    ...drawRuler(sequence, projection),
    ...stackTracks(report.tracks, RULER_HEIGHT, TRACK_GAP, (track, top) => {
      const shapes = TRACK_RENDERERS[track.type](track, planes[track.plane], projection, top);
      if (track.threshold === undefined) return shapes;
      const right = projection.getX(projection.end);
      const thresholdLine = strokePath(`M0 ${top + track.height * (1 - track.threshold / 100)}H${right}`, 0.6);
      return [fillPath(traceBox(0, right, top, track.height), "background"), ...shapes, thresholdLine];
    }));
}

const MINIMAP_TRACKS = report.tracks.map((track) => ({ ...track, height: track.minimapHeight })).filter((track) => track.height);
const MINIMAP_GAP = 3;
const MINIMAP_HEIGHT = MINIMAP_TRACKS.reduce((sum, track) => sum + track.height + MINIMAP_GAP, MINIMAP_GAP);

function drawMinimap({ sequence, planes }, width) {
  const projection = createProjection(0, sequence.length, width / sequence.length);
  return stackTracks(MINIMAP_TRACKS, MINIMAP_GAP, MINIMAP_GAP, (track, top) =>
    TRACK_RENDERERS[track.type](track, planes[track.plane], projection, top));
}

function drawRuler(sequence, { start, end, getX, scale }) {
  const step = TICK_STEPS.find((candidate) => candidate * scale >= MIN_TICK_SPACING) ?? TICK_STEPS.at(-1);
  const elements = [];
  for (let position = step * Math.ceil((start + 1) / step); position <= end; position += step) {
    const [x, text] = [getX(position - 0.5), formatInteger(position)];
    // Numbers end at their tick, but move right where the left edge would clip them.
    elements.push(drawText(Math.max(x + 3, 6.5 * text.length), 11, text, "end", "muted", 10), strokePath(`M${x} 14v4`, 1));
  }
  for (let index = start; index < end && scale >= MIN_LETTER_SCALE; index++) {
    elements.push(drawText(getX(index + 0.5), 32, sequence[index], "middle", "text", Math.min(scale + 1, 13)));
  }
  return elements;
}

function drawSegments({ glyphs, height }, values, { start, end, getX }, top) {
  const intervals = glyphs.map(() => []);
  // Segments are drawn between their true ends, so that their shape is stable during scrolling.
  let segmentStart = start;
  while (segmentStart > 0 && values[segmentStart - 1] === values[start]) segmentStart--;
  for (let segmentEnd = segmentStart; segmentStart < end; segmentStart = segmentEnd) {
    while (segmentEnd < values.length && values[segmentEnd] === values[segmentStart]) segmentEnd++;
    intervals[values[segmentStart]].push([getX(segmentStart), getX(segmentEnd)]);
  }
  return glyphs.flatMap((glyph, value) => drawGlyphs(glyph, intervals[value], top, height));
}

function drawProfile({ glyphs, height, baseline }, values, { start, end, getX, scale }, top) {
  const getY = (value) => (top + height * (1 - value / 100)).toFixed(1);
  // Where residues are narrower than a pixel, each step is the mean of a bin of residues.
  const binSize = Math.ceil(1 / scale);
  const firstBinStart = start - (start % binSize);
  return glyphs.map(({ color }, side) => {
    const clipValue = [Math.max, Math.min][side];
    let path = `M${getX(firstBinStart)} ${getY(baseline)}`;
    for (let binStart = firstBinStart; binStart < end; binStart += binSize) {
      const bin = values.subarray(binStart, binStart + binSize);
      const mean = bin.reduce((sum, value) => sum + clipValue(value, baseline), 0) / bin.length;
      path += `V${getY(mean)}H${getX(binStart + bin.length)}`;
    }
    return fillPath(`${path}V${getY(baseline)}Z`, color);
  });
}

const TRACK_RENDERERS = { segments: drawSegments, profile: drawProfile };

// `intervals` holds [left, right] pairs in pixels.
function drawGlyphs({ shape, color, alignment }, intervals, top, height) {
  const traceAll = (trace) => intervals.map(([left, right]) => trace(left, right, top, height)).join("");
  const front = fillPath(traceAll(shape === "line" ? (...box) => traceLine(...box, alignment) : GLYPH_TRACERS[shape]), color);
  return shape === "helix" ? [fillPath(traceAll((...box) => traceHelix(...box, true)), `${color}-back`), front] : [front];
}

function traceHelix(left, right, top, height, isBack = false) {
  const turnCount = Math.round((right - left) / (report.glyphProportions.helixPitch * height));
  if (!turnCount) return isBack ? "" : traceBox(left, right, top, height);
  const step = (right - left) / (2 * turnCount);
  const [y, rise] = isBack ? [top, height] : [top + height, -height];
  let path = "";
  for (let band = isBack ? 1 : 0; band < 2 * turnCount - 1; band += 2) path += `M${left + band * step} ${y}h${step}l${step} ${rise}h${-step}Z`;
  return path;
}

function traceArrow(left, right, top, height) {
  const { arrowHead, arrowShaft } = report.glyphProportions;
  const neck = right - Math.min(arrowHead * height, (right - left) / 2);
  const [center, halfShaft] = [top + height / 2, (arrowShaft * height) / 2];
  return `M${left} ${center - halfShaft}H${neck}V${top}L${right} ${center}L${neck} ${top + height}V${center + halfShaft}H${left}Z`;
}

function traceLine(left, right, top, height, alignment) {
  const thickness = report.glyphProportions.line * height;
  return traceBox(left, right, top + alignment * (height - thickness), thickness);
}

const GLYPH_TRACERS = { box: traceBox, arrow: traceArrow, helix: traceHelix };
