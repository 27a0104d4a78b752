// Draws each <canvas data-bars="id of a JSON list of {label, value, url}"> as bars that are links.
(() => {
  const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
  const font = { family: getComputedStyle(document.body).fontFamily, size: 12 };
  const number = new Intl.NumberFormat(document.documentElement.lang);

  const valueLabels = {
    id: "valueLabels",
    afterDatasetsDraw(chart) {
      Object.assign(chart.ctx, {
        font: `600 ${font.size}px ${font.family}`,
        fillStyle: colour("text"),
        textBaseline: "middle",
      });
      chart.getDatasetMeta(0).data.forEach(({ x, y }, index) => {
        chart.ctx.fillText(number.format(chart.data.datasets[0].data[index]), x + 6, y);
      });
    },
  };

  function draw(canvas) {
    const bars = JSON.parse(document.getElementById(canvas.dataset.bars).textContent);
    const shortened = (_value, index) => {
      const [letters, most] = [[...bars[index].label], Math.floor(canvas.clientWidth / 26)];
      return letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : bars[index].label;
    };
    const chart = new Chart(canvas, {
      type: "bar",
      plugins: [valueLabels],
      data: {
        labels: bars.map((bar) => bar.label),
        datasets: [{
          data: bars.map((bar) => bar.value),
          backgroundColor: () => colour(canvas.dataset.colour),
          barThickness: 14,
          borderRadius: 3,
          minBarLength: 3,
        }],
      },
      options: {
        indexAxis: "y",
        animation: false,
        maintainAspectRatio: false,
        interaction: { mode: "nearest", axis: "y", intersect: false },
        layout: { padding: { right: 64 } },
        plugins: { legend: { display: false }, tooltip: { enabled: bars.length > 1, displayColors: false } },
        scales: {
          x: { display: false, beginAtZero: true, max: Math.max(...bars.map((bar) => bar.value)) },
          y: {
            grid: { display: false },
            border: { display: false },
            ticks: { font, autoSkip: false, color: () => colour("soft"), callback: shortened },
          },
        },
        onHover: (_event, [mark]) => (canvas.style.cursor = bars[mark?.index]?.url ? "pointer" : ""),
        onClick: (_event, [mark]) => bars[mark?.index]?.url && location.assign(bars[mark.index].url),
      },
    });
    document.addEventListener("themechange", () => chart.update());
  }

  document.addEventListener("DOMContentLoaded", async () => {
    // The version detail brings the library too, when it has a chart.
    if (!window.Chart) await import("./vendor/chart.js/chart.umd.min.js");
    document.querySelectorAll("canvas[data-bars]").forEach(draw);
  });
})();
