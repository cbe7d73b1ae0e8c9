const company = location.pathname.startsWith("/company/") || location.search.includes("actorCompanyId=");
const actor = (company && state.company) || state.me;

function composer() {
  const classic = state.composer !== "new";
  const dialog = classic ? h("div", { role: "dialog" }) : h("dialog", { open: "" });
  const outlet = h("div", { id: "interop-outlet" });
  document.body.append(outlet);
  if (classic) outlet.attachShadow({ mode: "open" }).append(document.querySelector("style").cloneNode(true), dialog);
  else outlet.append(dialog);

  let images = state.draft?.images ?? [];
  const field = h("div"), previews = h("div"), main = h("div"), side = h("div");
  const show = (...parts) => {
    side.replaceChildren(...parts);
    main.hidden = parts.length > 0;
  };
  const drawImages = () => previews.replaceChildren(...images.map((image) => h("div", {}, h("img", { src: image.data }),
    button("×", () => { images = images.filter((other) => other !== image); drawImages(); keep(); },
      { "aria-label": t("Remove media", "Mediendatei entfernen") }))));
  const keep = () => api("draft", { text: text(), images });
  const edit = (image) => show(h("img", { src: image.data }),
    button("ALT", () => {
      const alt = h("textarea");
      show(alt, button(t("Add", "Hinzufügen"), () => { image.alt = alt.value; edit(image); }));
    }, { "aria-label": t("Alternative text", "Alternativtext") }),
    button(t("Next", "Weiter"), () => { images.push(image); drawImages(); show(); }));
  const addMedia = () => later(() => {
    const input = fileInput(edit);
    show(input, h("p", {}, "…"));
    if (!classic) input.click();
  });
  const dismiss = () => {
    if (!text().trim() && !images.length) return outlet.remove();
    dialog.append(h("div", { role: "alertdialog" },
      button(t("Discard", "Verwerfen"), async () => { await api("draft", null); outlet.remove(); }),
      button(t("Save as draft", "Als Entwurf speichern"), () => outlet.remove())));
  };
  const send = async () => {
    const post = await api("post", { text: text(), images, author: actor });
    if (stage("sent")) return;
    outlet.remove();
    document.body.append(h("div", { role: classic ? "alert" : "status" },
      t("Post successful. ", state.toast ?? "Beitrag erfolgreich veröffentlicht. "),
      h("a", { href: post.url }, t("View post", "Beitrag anzeigen"))));
    stage("confirmed");
  };
  const label = state.send_label ?? t("Post", "Posten");
  main.append(button(`${actor} ${t("Post to anyone", "Für alle posten")}`), button(t("Dismiss", "Verwerfen"), dismiss),
    field, previews, button(classic ? t("Add media", "Mediendatei hinzufügen") : t("Photo", "Foto"), addMedia),
    button(label, () => {}, { style: "display: none" }), button(label, send));
  dialog.append(main, side);
  const text = classic
    ? editors.quill(field, {}, state.draft?.text)
    : editors.tiptap(field, { componentkey: "ShareBox_textEditor" }, state.draft?.text);
  field.addEventListener("input", () => stage("typed"), { once: true });
  field.addEventListener("input", () => later(() => outlet.isConnected && keep()), { once: true });
  drawImages();
  stage("opened");
}

const react = (entry) => likeButton(entry, (toggle) => button(t("Like", "Gefällt mir"), toggle, { "aria-pressed": `${entry.liked}` }));

function commentForm(post, parent) {
  const field = h("div");
  const send = () => api("comment", { post: post.id, parent: parent?.id ?? null, text: text(), author: actor });
  const form = h("form", {}, field, button(parent ? t("Reply", "Antworten") : t("Comment", "Kommentieren"), send));
  const name = t("Text editor for creating content", "Texteditor zum Erstellen von Inhalten");
  const text = editors.quill(field, { "aria-label": name }, parent ? `${parent.author} ` : "");
  return form;
}

function comment(post, entry) {
  const urn = `urn:li:comment:(activity:${post.id},${entry.id})`;
  const reply = () => {
    const form = commentForm(post, entry);
    article.append(form);
    form.querySelector(".ql-editor").focus();
  };
  const article = h("article", state.composer === "new" ? { id: `replaceableComment_${urn}` } : { "data-id": urn },
    h("b", { class: "comments-comment-meta__description-title" }, entry.author),
    h("div", { class: "comments-comment-item__main-content written" }, entry.text),
    react(entry), !post.closed && button(t("Reply", "Antworten"), reply),
    paged(repliesTo(post, entry.id).map((one) => comment(post, one)), t("See previous replies", "Vorherige Antworten anzeigen"), button));
  return article;
}

function update(post, open) {
  return h("article", { "data-urn": `urn:li:activity:${post.id}` },
    h("div", { class: "update-components-actor__title" }, h("div", {}, post.author), h("div", {}, "• 1st")),
    h("div", { class: "update-components-text written" }, post.text.replace(/https?:\S+/g, "https://lnkd.example/x")),
    react(post), button(t("Comment", "Kommentieren")),
    open && [
      h("button", { class: "content-admin-identity-toggle-button" }, h("img", { alt: actor })),
      post.closed ? h("p", {}, t("Comments have been turned off on this post.", "Kommentare wurden deaktiviert.")) : commentForm(post),
      paged(repliesTo(post, null).map((one) => comment(post, one)), t("Load more comments", "Weitere Kommentare laden"), button),
    ]);
}

start(() => {
  const path = location.pathname, post = postHere();
  const shown = path.startsWith("/feed") ? state.posts : state.posts.filter((one) => one.author === actor);
  document.body.append(h("nav", {}, h("img", { class: "global-nav__me-photo", alt: state.me })));
  if (path.startsWith("/feed/update/")) {
    const gone = t("This post cannot be displayed", "Dieser Beitrag kann nicht angezeigt werden");
    document.body.append(post ? update(post, true) : h("p", {}, gone));
    return stage("target");
  }
  document.body.append(h("div", { onclick: composer }, t("Start a post", "Beitrag beginnen")), ...shown.map((one) => update(one)));
  if (location.search.includes("shareActive=true")) later(composer);
  stage(path.startsWith("/feed") ? "loaded" : "listing");
});
