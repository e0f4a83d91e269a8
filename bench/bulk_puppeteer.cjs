// Puppeteer, tuned: a pipe, three costly features off, fast PNGs, tabs that are used again.
// Usage: node bulk_puppeteer.cjs CHROME TABS LIST OUT [full]
const fs = require("node:fs");
const puppeteer = require("puppeteer-core");

const [executablePath, tabs, list, out, full] = process.argv.slice(2);
const pages = fs.readFileSync(list, "utf8").trim().split("\n").entries();

async function work(browser) {
  const page = await browser.newPage();
  const cdp = await page.createCDPSession();
  for (const [index, url] of pages) {
    await page.goto(url);
    // Not page.screenshot, which lets one tab of a browser capture at a time.
    const {data} = await cdp.send("Page.captureScreenshot", {optimizeForSpeed: true, captureBeyondViewport: Boolean(full)});
    fs.writeFileSync(`${out}/${index}.png`, data, "base64");
  }
}

(async () => {
  const browser = await puppeteer.launch({
    executablePath,
    headless: "shell",
    pipe: true,
    defaultViewport: {width: 1280, height: 720},
    args: [
      "--no-sandbox",
      "--disable-features=BackForwardCache,RenderDocument,PaintHolding",
      "--enable-features=NetworkServiceInProcess2",
    ],
  });
  await Promise.all(Array.from({length: Number(tabs)}, () => work(browser)));
  await browser.close();
})();
