// The zoomable track viewer. It draws only the visible residues, so its speed is independent of length.

// Scales are in pixels per residue.
const MAX_SCALE = 24;
const INITIAL_SCALE = 11;
const MIN_DRAG_PIXELS = 6;

// Parses "120" or "120-180" to one-based positions. Returns null if `text` is neither.
function parsePositions(text) {
  const match = text.replace(/,(?=\d{3}(?!\d))/g, "").match(/^\s*(\d+)(?:(?:\s*(?:[-–—:]|\.\.|to)\s*|\s+)(\d+))?\s*$/);
  return match && match.slice(1).filter(Boolean).map(Number).sort((a, b) => a - b);
}

class TrackViewer {
  // `onDraw` is called whenever `region` may have changed.
  constructor(onDraw) {
    this.onDraw = onDraw;
    this.scroller = getElement("scroller");
    this.hoverMarker = createSvg("rect", { height: TRACKS_HEIGHT, fill: report.colors.text, opacity: 0.13 });
    getElement("legend").append(...drawLegendEntries());
    populateElement(getElement("track-titles"), { width: TITLE_WIDTH, height: TRACKS_HEIGHT }, drawTrackTitles());
    getElement("zoom-in").onclick = () => this.zoomBy(2);
    getElement("zoom-out").onclick = () => this.zoomBy(0.5);
    getElement("zoom-fit").onclick = () => this.zoomBy(0);
    // Not a <form>: a sandboxed iframe blocks form submission.
    getElement("go").onclick = () => this.goToInput();
    getElement("position").onkeydown = (event) => event.key === "Enter" && this.goToInput();
    populateElement(this.scroller, {
      scroll: () => this.residues && this.drawView(),
      keydown: (event) => this.handleKey(event),
      focus: () => this.scroller.matches(":focus-visible") && this.cursorIndex === null && this.moveCursor(this.visibleRange.start),
    });
    populateElement(getElement("view"), {
      wheel: (event) => this.handleWheel(event),
      pointerdown: (event) => this.handlePointerDown(event),
      pointermove: (event) => this.handlePointerMove(event),
      pointerup: (event) => this.handlePointerUp(event),
      pointerleave: () => this.clearHover(),
    });
    const dragMinimap = (event) => this.dragMinimap(event);
    populateElement(getElement("minimap"), { height: MINIMAP_HEIGHT, pointerdown: dragMinimap, pointermove: dragMinimap });
    new ResizeObserver(() => this.residues && this.updateLayout()).observe(getElement("minimap"));
  }

  get width() { return this.scroller.clientWidth; }
  get length() { return this.residues.sequence.length; }
  get minScale() { return Math.min(this.width / this.length, MAX_SCALE); }
  // The fractional residue indices at the left and right edges.
  get origin() { return this.scroller.scrollLeft / this.scale; }
  get limit() { return Math.min(this.origin + this.width / this.scale, this.length); }
  get visibleRange() { return { start: Math.round(this.origin), end: Math.round(this.limit) }; }

  // The residues of an exported figure: the selection, else the visible range after any zooming or scrolling, else all.
  get region() {
    const isInitialView = this.scale === INITIAL_SCALE && this.origin === 0;
    return this.selection ?? (isInitialView || this.scale === this.minScale ? { start: 0, end: this.length } : this.visibleRange);
  }

  showResidues(residues) {
    getElement("structure").hidden = false;
    getElement("position").value = "";
    getElement("position-error").textContent = "";
    getElement("readout").replaceChildren();
    Object.assign(this, { residues, scale: INITIAL_SCALE, selection: null, cursorIndex: null });
    this.scroller.scrollLeft = 0;
    this.updateLayout();
  }

  clearResidues() {
    this.residues = null;
  }

  updateLayout() {
    getElement("minimap").replaceChildren(...drawMinimap(this.residues, this.width));
    if (this.selection) this.selectRange(this.selection);
    else this.setView(this.scale, this.origin, 0);
  }

  // Sets the scale, and scrolls the fractional residue `index` to the pixel offset `x`.
  setView(scale, index, x = this.width / 2) {
    this.scale = clamp(scale, this.minScale, MAX_SCALE);
    populateElement(getElement("view"), { width: this.width, height: TRACKS_HEIGHT });
    getElement("scroll-content").style.width = `${Math.floor(this.length * this.scale)}px`;
    this.scroller.scrollLeft = index * this.scale - x;
    this.drawView();
  }

  // The residue at the pixel offset `x` stays fixed.
  zoomBy(factor, x = this.width / 2) {
    this.selection = null;
    getElement("position").value = "";
    this.setView(this.scale * factor, this.origin + x / this.scale, x);
  }

  selectRange({ start, end }) {
    this.selection = { start, end };
    getElement("position").value = `${start + 1}-${end}`;
    this.setView(this.width / (end - start), (start + end) / 2);
  }

  goToInput() {
    const text = getElement("position").value;
    const positions = parsePositions(text);
    const isValid = positions?.every((position) => position >= 1 && position <= this.length);
    getElement("position-error").textContent = isValid ? "" :
      `Invalid position "${text}"; expected a number from 1 to ${formatInteger(this.length)}, or a range such as 1-${this.length}.`;
    if (!isValid) return;
    const [first, last] = positions;
    if (last) {
      this.selectRange({ start: first - 1, end: last });
    } else {
      this.selection = null;
      this.setView(Math.max(this.scale, INITIAL_SCALE), first - 0.5);
    }
    this.moveCursor(first - 1);
    this.scroller.focus();
  }

  moveCursor(index) {
    this.cursorIndex = clamp(index, 0, this.length - 1);
    getElement("readout").replaceChildren(...renderResidue(this.residues, this.cursorIndex));
    const { start, end } = this.visibleRange;
    if (this.cursorIndex < start || this.cursorIndex >= end) this.setView(this.scale, this.cursorIndex + 0.5);
    else this.drawView();
  }

  drawView() {
    // Geometry is read before the DOM changes, to avoid a forced layout in every frame.
    const { origin, limit, scale, minScale, width, length, visibleRange, selection, cursorIndex } = this;
    this.onDraw();
    const projection = createProjection(origin, limit, scale);
    const { getX } = projection;
    const overlays = [];
    if (selection) {
      const d = traceBox(getX(0), getX(selection.start), 0, TRACKS_HEIGHT) + traceBox(getX(selection.end), getX(length), 0, TRACKS_HEIGHT);
      overlays.push(createSvg("path", { d, fill: "white", opacity: 0.7 }));
    }
    if (cursorIndex !== null) overlays.push(strokePath(traceBox(getX(cursorIndex), getX(cursorIndex + 1), 19, TRACKS_HEIGHT - 25), 1.5));
    getElement("view").replaceChildren(drawTracks(this.residues, projection), ...overlays);
    Object.assign(getElement("minimap-frame").style, { translate: `${(origin * width) / length}px`, width: `${((limit - origin) * width) / length}px` });
    getElement("window").textContent = `${formatRange(visibleRange)} of ${formatInteger(length)}`;
    getElement("zoom-in").disabled = scale === MAX_SCALE;
    getElement("zoom-out").disabled = scale === minScale;
    this.clearHover();
  }

  getPointerX(event) {
    return event.clientX - this.scroller.getBoundingClientRect().left;
  }

  getResidueIndex(x) {
    return clamp(Math.floor(this.origin + x / this.scale), 0, this.length - 1);
  }

  handleKey(event) {
    if (event.ctrlKey || event.altKey || event.metaKey) return;
    const index = this.cursorIndex ?? this.visibleRange.start;
    const step = event.shiftKey ? 10 : 1;
    const targetIndex = { ArrowLeft: index - step, ArrowRight: index + step, Home: 0, End: this.length - 1 }[event.key];
    const zoomFactor = { "+": 2, "=": 2, "-": 0.5 }[event.key];
    if (targetIndex !== undefined) this.moveCursor(targetIndex);
    else if (zoomFactor) this.zoomBy(zoomFactor, clamp((index + 0.5 - this.origin) * this.scale, 0, this.width));
    else return;
    event.preventDefault();
  }

  handleWheel(event) {
    if (!event.ctrlKey) return;
    event.preventDefault();
    this.zoomBy(2 ** clamp(-event.deltaY / 100, -0.5, 0.5), this.getPointerX(event));
  }

  handlePointerDown(event) {
    if (event.button !== 0) return;
    getElement("view").setPointerCapture(event.pointerId);
    this.dragStartX = this.getPointerX(event);
  }

  // Returns the range between the drag's start and `event`, or null for a click.
  getDraggedRange(event) {
    const xs = [this.dragStartX, this.getPointerX(event)].sort((a, b) => a - b);
    return xs[1] - xs[0] < MIN_DRAG_PIXELS ? null : { start: this.getResidueIndex(xs[0]), end: this.getResidueIndex(xs[1]) + 1 };
  }

  handlePointerMove(event) {
    const x = this.getPointerX(event);
    if (x > this.length * this.scale) return this.clearHover();
    const index = this.getResidueIndex(x);
    const isDragging = getElement("view").hasPointerCapture(event.pointerId);
    const { start, end } = (isDragging && this.getDraggedRange(event)) || { start: index, end: index + 1 };
    const bounds = { x: (start - this.origin) * this.scale, width: Math.max((end - start) * this.scale, 1) };
    getElement("view").append(populateElement(this.hoverMarker, bounds));
    showTooltip(this.residues, index, event);
  }

  handlePointerUp(event) {
    if (!getElement("view").hasPointerCapture(event.pointerId)) return;
    const range = this.getDraggedRange(event);
    if (range) this.selectRange(range);
    else this.moveCursor(this.getResidueIndex(this.getPointerX(event)));
  }

  dragMinimap(event) {
    if (!event.buttons) return;
    getElement("minimap").setPointerCapture(event.pointerId);
    this.selection = null;
    this.setView(this.scale, (this.getPointerX(event) / this.width) * this.length);
  }

  clearHover() {
    this.hoverMarker.remove();
    getElement("tooltip").hidden = true;
  }
}
