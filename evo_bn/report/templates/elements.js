"use strict";
// Users' text enters the page only as text nodes, never as markup.
const byId = (id) => document.getElementById(id);
const { size, nodes, edges, search, palette } = JSON.parse(byId("data").textContent);
const svg = document.querySelector("#graph svg");
const boxes = [...svg.querySelectorAll(".node")];
const lines = [...svg.querySelectorAll(".edge")];

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function shape(tag, attributes, ...children) {
  const made = document.createElementNS(svg.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

// The download is the drawing as it was before the page moved or marked anything.
const file = new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });
byId("download").onclick = () => element("a", { href: URL.createObjectURL(file), download: "graph.svg" }).click();
svg.querySelectorAll(".key").forEach((key) => key.remove());
svg.removeAttribute("style");
