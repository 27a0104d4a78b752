// The charts of Version detail. Users' text reaches only the canvas, where it cannot be markup.
(() => {
  const section = document.getElementById("version-detail");
  const style = getComputedStyle(section);
  const token = (name) => style.getPropertyValue(`--${name}`).trim();
  const marksIn = (id) => JSON.parse(document.getElementById(id).textContent);
  const font = (weight) => ({ family: style.fontFamily, size: 12, weight, lineHeight: 1.35 });
  const ruler = document.createElement("canvas").getContext("2d");
  const LINE_HEIGHT = 16;
  const PADDING = 6;

  function width(text) {
    ruler.font = `600 12px ${style.fontFamily}`;
    return ruler.measureText(text).width;
  }

  function cut(text, room) {
    if (width(text) <= room) return text;
    const letters = [...text];
    while (letters.length && width(`${letters.join("")}…`) > room) letters.pop();
    return `${letters.join("")}…`;
  }

  function wrapped(text, room, mostLines) {
    const lines = [];
    for (const word of text.replaceAll(" · ", "\u00a0· ").split(/[ \n]+/)) {
      const joined = `${lines.at(-1)} ${word}`;
      const fits = lines.length && (lines.length === mostLines || width(joined) <= room);
      if (fits) lines[lines.length - 1] = joined;
      else lines.push(word);
    }
    return lines.map((line) => cut(line.replace(/\u00a0·$/, ""), room));
  }

  // The same ramp as the legend's gradient.
  function heat(share) {
    const [from, to] = share < 0.5 ? ["heat-low", "heat-mid"] : ["heat-mid", "heat-high"];
    const colour = (name) => Chart.helpers.color(token(name)).rgb;
    const along = share < 0.5 ? share * 2 : share * 2 - 1;
    return [..."rgb"].map((c) => Math.round(colour(from)[c] * (1 - along) + colour(to)[c] * along));
  }

  function inkOn(rgb) {
    const [r, g, b] = rgb.map((value) => (value / 255) ** 2.2);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b > 0.18 ? "#000" : "#fff";
  }

  function options(markAt) {
    const markOf = ([item]) => markAt(item.element, item.dataIndex ?? item.index);
    return {
      animation: false,
      maintainAspectRatio: false,
      onClick: (_event, items) => items.length && location.assign(markOf(items).url),
      onHover: (_event, items, chart) => (chart.canvas.style.cursor = items.length ? "pointer" : ""),
      plugins: {
        legend: { display: false },
        tooltip: {
          displayColors: false,
          titleFont: font(600),
          bodyFont: font(400),
          callbacks: {
            title: (items) => (items.length ? wrapped(markOf(items).label, 320, 4) : ""),
            label: (item) => markOf([item]).tip,
          },
        },
      },
    };
  }

  function boxLines({ w, h, _data: mark }) {
    const room = w - 2 * PADDING;
    const lines = Math.floor((h - 2 * PADDING) / LINE_HEIGHT);
    if (room < 24 || lines < 1) return [];
    if (lines === 1) return wrapped(mark.label, room, 1);
    const figures = width(mark.figures) <= room ? mark.figures : mark.figures.split(" ")[0];
    return [...wrapped(mark.label, room, Math.min(3, lines - 1)), cut(figures, room)];
  }

  function treemap(canvas) {
    const marks = marksIn(canvas.dataset.treemap);
    // With a floor, so that a few failures do not paint a box deep red.
    const topPercent = Math.max(30, ...marks.map((mark) => Math.ceil(mark.rate * 10) * 10));
    section.querySelector("[data-scale-top]").textContent = `${topPercent}%`;
    const fill = ({ raw }) => heat(raw ? (raw._data.rate * 100) / topPercent : 0);
    const dataset = {
      tree: marks,
      key: "rows",
      spacing: 1,
      borderRadius: 4,
      borderWidth: 0,
      hoverBorderWidth: 2,
      hoverBorderColor: token("text"),
      backgroundColor: (box) => `rgb(${fill(box)})`,
      hoverBackgroundColor: (box) => `rgb(${fill(box)})`,
      labels: {
        display: true,
        align: "left",
        position: "top",
        padding: PADDING,
        font: font(500),
        color: (box) => inkOn(fill(box)),
        formatter: ({ raw }) => (raw ? boxLines(raw) : []),
      },
    };
    const markAt = (element) => element.$context.raw._data;
    return new Chart(canvas, { type: "treemap", data: { datasets: [dataset] }, options: options(markAt) });
  }

  function bars(canvas) {
    const marks = marksIn(canvas.dataset.rates);
    const ticks = { color: token("muted"), font: font(400) };
    const dataset = {
      data: marks.map((mark) => mark.rate * 100),
      backgroundColor: marks.map((mark) => token(mark.stands_out ? "heat-high" : "heat-mid")),
      borderRadius: 4,
      maxBarThickness: 22,
    };
    return new Chart(canvas, {
      type: "bar",
      data: { labels: marks.map((mark) => cut(mark.label, 150)), datasets: [dataset] },
      options: {
        ...options((_element, index) => marks[index]),
        indexAxis: "y",
        // The whole band, since a short bar is hard to hit.
        interaction: { mode: "nearest", axis: "y", intersect: false },
        scales: {
          x: {
            position: "top",
            min: 0,
            suggestedMax: 10,
            ticks: { ...ticks, maxTicksLimit: 6, callback: (value) => `${value}%` },
            grid: { color: token("line") },
            border: { display: false },
          },
          y: { ticks: { ...ticks, color: token("text"), autoSkip: false }, grid: { display: false } },
        },
      },
    });
  }

  function draw() {
    for (const canvas of section.querySelectorAll("canvas")) {
      Chart.getChart(canvas)?.destroy();
      (canvas.dataset.treemap ? treemap : bars)(canvas);
    }
  }
  draw();
  document.addEventListener("themechange", draw);
})();
