// Prints how many pixels a peer marks in each pair of pictures.
const { readFileSync } = require("node:fs");
const { ODiffServer } = require("odiff-bin");
const pixelmatch = require("pixelmatch");
const { PNG } = require("pngjs");

const [peer, file] = process.argv.slice(2);

// As `toHaveScreenshot` does: both are padded to one size, and the threshold is 0.2. Another size always fails.
const withPixelmatch = pairs => pairs.map(files => {
  const pictures = files.map(file => PNG.sync.read(readFileSync(file)));
  const [width, height] = ["width", "height"].map(side => Math.max(...pictures.map(each => each[side])));
  const [before, after] = pictures.map(picture => {
    const padded = new PNG({ width, height, fill: true });
    PNG.bitblt(picture, padded, 0, 0, picture.width, picture.height, 0, 0);
    return padded.data;
  });
  const marked = pixelmatch(before, after, null, width, height, { threshold: 0.2 });
  return marked || Number(pictures[0].data.length !== pictures[1].data.length);
});

// With its defaults, in one process for all pairs. It insists on writing a picture of the differences.
const withOdiff = async pairs => {
  const server = new ODiffServer(), counts = [];
  for (const [before, after] of pairs) {
    const result = await server.compare(before, after, `${file}.png`);
    counts.push(result.match ? 0 : result.diffCount ?? 1);
  }
  server.stop();
  return counts;
};

const compare = { pixelmatch: withPixelmatch, odiff: withOdiff }[peer];
Promise.resolve(compare(JSON.parse(readFileSync(file)))).then(counts => console.log(JSON.stringify(counts)));
