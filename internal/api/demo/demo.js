// Drives the page for trying the API. A reply is only ever shown as text.
"use strict";

/**
 * @typedef {object} Lesson
 * @property {string} id
 * @property {number} number
 * @property {Record<string, string>} title
 * @property {Record<string, string>} task HTML, in which the lessons' loader allows no script
 * @property {string} starter
 */

/** @type {Lesson[]} */
let lessons = [];
/** What the editor held for each target. @type {Map<string, string>} */
const drafts = new Map();
let latest = 0;

const page = document.documentElement;
const element = (/** @type {string} */ id) => document.getElementById(id);
const say = (/** @type {string} */ en, /** @type {string} */ zh) => (page.lang === "en" ? en : zh);
const chosen = () => lessons.find((lesson) => lesson.id === element("target").value);

/** @returns {URL} */
function address() {
  const url = new URL(chosen() ? `lessons/${chosen().id}/check` : "run", location.href);
  const seed = element("seed").value.trim();
  if (seed) {
    url.searchParams.set("seed", seed);
  }
  return url;
}

function draw() {
  for (const part of document.querySelectorAll("[data-zh]")) {
    part.dataset.en ??= part.textContent;
    part.textContent = say(part.dataset.en, part.dataset.zh);
  }
  Object.assign(element("language"), { lang: say("zh-CN", "en"), textContent: say("中文", "English") });
  element("task").innerHTML = chosen()?.task[page.lang] ?? "";
  element("curl").textContent = `curl --data-binary @script.lab '${address()}'`;
}

/** @returns {Promise<void>} */
async function send() {
  const mine = ++latest;
  element("status").textContent = say("Running…", "运行中……");
  element("reply").textContent = "";
  let status, text;
  try {
    const response = await fetch(address(), { method: "POST", body: element("script").value });
    const reply = await response.json();
    const verdict = { true: say("passed", "通过"), false: say("not passed", "未通过") }[reply.passed];
    status = [`HTTP ${response.status}`, verdict ?? reply.error?.message].filter(Boolean).join(" · ");
    text = JSON.stringify(reply, null, 2);
  } catch (error) {
    [status, text] = [say("The request failed.", "请求失败。"), String(error)];
  }
  if (mine === latest) {
    element("status").textContent = status;
    element("reply").textContent = text;
  }
}

/** @returns {Promise<void>} */
async function listLessons() {
  lessons = await (await fetch("lessons")).json();
  for (const { id, number, title } of lessons) {
    const option = new Option("", id);
    Object.assign(option.dataset, { en: `Check ${number}: ${title.en}`, zh: `评判 ${number}：${title["zh-CN"]}` });
    element("target").add(option);
  }
  draw();
}

drafts.set("", element("script").value);
element("script").addEventListener("input", () => drafts.set(element("target").value, element("script").value));
element("target").addEventListener("change", () => {
  element("script").value = drafts.get(element("target").value) ?? chosen().starter;
  draw();
});
element("seed").addEventListener("input", draw);
element("language").addEventListener("click", () => {
  page.lang = say("zh-CN", "en");
  draw();
});
element("request").addEventListener("submit", (event) => {
  event.preventDefault();
  send();
});
page.lang = navigator.language.startsWith("zh") ? "zh-CN" : "en";
draw();
listLessons().catch((error) => {
  element("status").textContent = `${say("The lessons could not be listed:", "无法获取课程列表：")} ${error}`;
});
