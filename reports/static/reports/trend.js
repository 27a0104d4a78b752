// Draws each <canvas data-trend> from the JSON in its card, with points that are links.
(() => {
  const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
  const font = { family: getComputedStyle(document.body).fontFamily, size: 11 };
  const MAX_LABEL_LETTERS = 14;

  const shortened = (name, letters = [...name]) =>
    letters.length > MAX_LABEL_LETTERS ? `${letters.slice(0, MAX_LABEL_LETTERS - 1).join("")}…` : name;

  // Each run's limit across its own width, and an upright line where something changed.
  const guides = (runs) => ({
    id: "guides",
    beforeDatasetsDraw({ ctx, chartArea, scales: { x, y } }) {
      const half = chartArea.width / runs.length / 2;
      const stroke = (name, dashes, points) => {
        Object.assign(ctx, { strokeStyle: colour(name), lineWidth: 1.25 });
        ctx.setLineDash(dashes);
        ctx.beginPath();
        for (const point of points) ctx.lineTo(...point);
        ctx.stroke();
      };
      const starts = runs.map((_run, index) => x.getPixelForValue(index) - half);
      ctx.save();
      stroke("text", [5, 4], runs.flatMap(({ limit }, index) =>
        [0, 2 * half].map((offset) => [starts[index] + offset, y.getPixelForValue(limit)])));
      Object.assign(ctx, { font: `${font.size}px ${font.family}`, fillStyle: colour("warn") });
      let free = 0;
      runs.forEach(({ changes }, index) => {
        if (!changes.length) return;
        stroke("warn", [2, 3], [[starts[index], chartArea.top - 4], [starts[index], chartArea.bottom]]);
        const text = changes.join(", ");
        const { width } = ctx.measureText(text);
        const left = Math.min(starts[index] - width / 2, chartArea.right - width);
        // Where the words would overlap, the tooltip and the table have them.
        if (left < free) return;
        ctx.fillText(text, left, chartArea.top - 8);
        free = left + width + 8;
      });
      ctx.restore();
    },
  });

  function draw(canvas) {
    const card = canvas.closest(".trend");
    const { runs, versions } = JSON.parse(card.querySelector("script").textContent);
    const colours = [...card.querySelectorAll("[data-colour]")].map((chip) => chip.dataset.colour);
    const pointAt = (mark) => mark && versions[mark.datasetIndex].points[mark.dataIndex ?? mark.index];
    // Later versions are drawn underneath, so at an equal rate each shows as a wider ring.
    const radius = ({ datasetIndex, dataIndex }) => {
      const rates = versions.map(({ points }) => points[dataIndex]?.rate);
      return 4 + 2 * rates.slice(0, datasetIndex).filter((rate) => rate === rates[datasetIndex]).length;
    };
    const ticks = { font, color: () => colour("muted") };
    const chart = new Chart(canvas, {
      type: "line",
      plugins: [guides(runs)],
      data: {
        labels: runs.map((run) => run.name),
        datasets: versions.map(({ name, points }, place) => ({
          label: name,
          data: points.map((point) => point && point.rate),
          borderColor: () => colour(colours[place]),
          pointBackgroundColor: ({ dataIndex }) => colour(runs[dataIndex]?.trial ? "surface" : colours[place]),
          borderWidth: 2,
          pointRadius: radius,
          pointHoverRadius: (point) => radius(point) + 2,
          pointHitRadius: 8,
          spanGaps: true,
          clip: false,
        })),
      },
      options: {
        animation: false,
        maintainAspectRatio: false,
        layout: { padding: { top: 20 } },
        plugins: {
          legend: { display: false },
          tooltip: {
            displayColors: false,
            callbacks: {
              label: (mark) => `${mark.dataset.label}: ${pointAt(mark).text}`,
              footer: ([mark]) => runs[mark.dataIndex].notes,
            },
          },
        },
        scales: {
          x: {
            offset: true,
            grid: { display: false },
            border: { display: false },
            ticks: { ...ticks, maxRotation: 0, callback: (index) => shortened(runs[index].name) },
          },
          y: {
            min: 0,
            suggestedMax: Math.min(100, Math.max(1, ...runs.map((run) => run.limit * 1.2))),
            grid: { color: () => colour("line") },
            border: { display: false },
            ticks: { ...ticks, maxTicksLimit: 6, callback: (value) => `${+value.toFixed(4)}%` },
          },
        },
        onHover: (_event, [mark]) => (canvas.style.cursor = mark ? "pointer" : ""),
        onClick: (_event, [mark]) => pointAt(mark) && location.assign(pointAt(mark).url),
      },
    });
    document.addEventListener("themechange", () => chart.update());
  }

  document.querySelectorAll("canvas[data-trend]").forEach(draw);
})();
