// Lets a reloaded tab claim its workspace, and saves figures on white for a paper.
export default function ({ data, setTriggerValue }) {
  if (!window.dependenceStarted) {
    window.dependenceStarted = true;
    const earlier = sessionStorage.getItem("workspace");
    if (earlier && earlier !== data.token) setTriggerValue("reloaded", earlier);
    document.addEventListener("click", (event) => saveFigure(event.target, data.template));
  }
  sessionStorage.setItem("workspace", data.token);
}

function saveFigure(button, template) {
  if (!button.matches(".save-figure button")) return;
  let holder = button;
  while (!holder.querySelector(".js-plotly-plot")) holder = holder.parentElement;
  const plot = holder.querySelector(".js-plotly-plot");
  // WebGL traces would become pixels inside an SVG.
  const traces = plot.data.map((trace) => ({
    ...trace,
    type: trace.type === "scattergl" ? "scatter" : trace.type,
    selectedpoints: null,
  }));
  window.Plotly.downloadImage(
    { data: traces, layout: { ...plot.layout, ...template.layout, ...axesOf(plot.layout), template } },
    {
      format: button.value,
      filename: button.parentElement.dataset.name,
      width: plot.clientWidth,
      height: plot.clientHeight,
      scale: button.value === "png" ? 4 : 1,
    },
  );
}

function axesOf(layout) {
  return { xaxis: layout.xaxis, yaxis: layout.yaxis };
}
