// What the replicas share. `state` comes from the server.
const t = (english, german) => (state.language === "de" ? german : english);

function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else if (value !== false) element.setAttribute(name, value);
  }
  element.append(...children.flat().filter(Boolean));
  return element;
}

const button = (label, onclick, more = {}) => h("button", { type: "button", onclick, ...more }, label);
const divButton = (label, onclick, more = {}) => h("div", { role: "button", tabindex: 0, onclick, ...more }, label);
const later = (work) => setTimeout(work, 60);
const postHere = () => state.posts.find((post) => location.pathname.includes(post.id));
const repliesTo = (post, parent) => post.comments.filter((comment) => comment.parent === parent);

async function api(action, body) {
  const answer = await fetch(`/api/${action}`, { method: "POST", body: JSON.stringify(body) });
  if (!answer.ok) throw new Error(answer.status);
  return answer.json();
}

// Shows the stop sign that a test has asked for at this stage. The page goes on working underneath.
function stage(name) {
  if (state.sign_at !== name) return false;
  const { text, frame, goto, request, vanish } = state.sign;
  if (text) document.body.append(h("div", { role: "alert" }, text));
  if (frame) document.body.append(h("iframe", { title: frame }));
  if (goto) location.href = goto;
  if (request) fetch(request);
  if (vanish) later(() => document.body.replaceChildren(h("p", {}, "Nothing here")));
  return true;
}

function fileInput(uploaded) {
  const onchange = ({ target }) => {
    const reader = new FileReader();
    reader.onload = async () => {
      await api("upload", {});
      stage("uploaded");
      uploaded({ data: reader.result, alt: "" });
    };
    reader.readAsDataURL(target.files[0]);
  };
  return h("input", { type: "file", style: "display: none", onchange });
}

// As on the real sites, a like shows before the server has taken it, and a second click takes it back.
function likeButton(entry, draw) {
  const holder = h("span");
  const toggle = () => {
    entry.liked = !entry.liked;
    holder.replaceChildren(draw(toggle));
    api("like", { id: entry.id });
  };
  holder.append(draw(toggle));
  return holder;
}

// The first entry shows; the others come one by one, on request.
function paged(entries, label, makeButton) {
  const list = h("div", {}, entries.slice(0, 1));
  const more = makeButton(label, () => later(() => {
    list.append(entries[list.children.length] ?? "");
    if (list.children.length >= entries.length) more.remove();
  }));
  return h("div", {}, list, entries.length > 1 && more);
}

function start(draw) {
  if (state.loggedIn && location.pathname !== "/authwall") draw();
  else document.body.append(h("input", { type: "password" }), h("a", { href: "/enter" }, "Log in"));
  if (!state.loggedIn && state.person_logs_in) setTimeout(() => (location.href = "/enter"), 500);
}
