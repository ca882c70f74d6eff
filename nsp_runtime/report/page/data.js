// Decoding of the payload that html_encoding.py writes.

const BASE85_DIGITS = new Uint8Array(128);
[..."0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;/=>?@^_`{|}~"].forEach(
  (digit, value) => (BASE85_DIGITS[digit.charCodeAt(0)] = value),
);

function decompressElement(id) {
  const text = getElement(id).textContent;
  const words = new DataView(new ArrayBuffer(4 * Math.ceil(text.length / 5)));
  for (let start = 0; start < text.length; start += 5) {
    let word = 0;
    // A short final group is padded with the highest digit.
    for (let index = start; index < start + 5; index++) word = 85 * word + (BASE85_DIGITS[text.charCodeAt(index)] ?? 84);
    words.setUint32((start / 5) * 4, word);
  }
  const bytes = words.buffer.slice(0, Math.floor((text.length * 4) / 5));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")));
}

const report = await decompressElement("index").json();
const hasStructure = report.tracks.length > 0;
const hasLocalization = "localization" in report.columns;

// `bytes` holds the low bytes of every plane's zigzag-encoded residuals, then the high bytes.
function decodePlanes(bytes, sequence) {
  const planes = {};
  Object.entries(report.planes).forEach(([name, { isDeltaEncoded, estimate }], planeIndex) => {
    const values = (planes[name] = new Int16Array(sequence.length));
    const lowOffset = planeIndex * sequence.length;
    const highOffset = lowOffset + bytes.length / 2;
    for (let index = 0; index < values.length; index++) {
      const zigzag = bytes[lowOffset + index] | (bytes[highOffset + index] << 8);
      values[index] = ((zigzag >> 1) ^ -(zigzag & 1)) + (isDeltaEncoded && index ? values[index - 1] : 0);
    }
    if (estimate) addEstimate(values, estimate, planes, sequence);
  });
  return planes;
}

function addEstimate(values, { weights, offset, divisor, aminoAcidFactors }, planes, sequence) {
  const totals = new Int32Array(values.length).fill(offset);
  for (const [name, weight] of Object.entries(weights)) planes[name].forEach((value, index) => (totals[index] += weight * value));
  totals.forEach((total, index) => (values[index] += Math.floor((total * (aminoAcidFactors[sequence[index]] ?? 1)) / divisor)));
}

// Returns a function that loads a protein's item from its block. The last block is cached.
function createBlockLoader(readBlock) {
  let cache = {};
  return async ({ block: [blockIndex, offset] }) => {
    if (cache.blockIndex !== blockIndex) cache = { blockIndex, items: readBlock(blockIndex) };
    return (await cache.items)[offset];
  };
}

const readDetailsBlock = (blockIndex) => decompressElement(`details-${blockIndex}`).json();
const loadDetails = createBlockLoader(readDetailsBlock);

const loadResidues = createBlockLoader(async (blockIndex) => {
  const sequences = (await readDetailsBlock(blockIndex)).map((details) => details.sequence);
  const bytes = new Uint8Array(await decompressElement(`planes-${blockIndex}`).arrayBuffer());
  const blockPlanes = Object.entries(decodePlanes(bytes, sequences.join("")));
  let end = 0;
  return sequences.map((sequence) => {
    end += sequence.length;
    const planes = blockPlanes.map(([name, values]) => [name, values.subarray(end - sequence.length, end)]);
    return { sequence, planes: Object.fromEntries(planes) };
  });
});
