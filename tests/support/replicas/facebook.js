const labelled = (label, onclick, text = label) => divButton(text, onclick, { "aria-label": label });

function composer() {
  const field = h("div"), previews = h("div"), main = h("div"), side = h("div");
  const dialog = h("div", { role: "dialog", "aria-modal": "true" }, main, side);
  const images = [];
  const show = (...parts) => {
    side.replaceChildren(...parts);
    main.hidden = parts.length > 0;
  };
  const edit = (image) => show(labelled(t("Alternative text", "Alternativtext"), () => {
    const alt = h("textarea");
    show(alt, labelled(t("Save", "Speichern"), () => { image.alt = alt.value; show(); }));
  }));
  const attach = (image) => {
    images.push(image);
    previews.append(h("img", { src: image.data }), labelled(t("Edit", "Bearbeiten"), () => edit(image)),
      labelled(t("Remove post attachment", "Beitragsanhang entfernen"), () => {}, "×"));
  };
  const send = async () => {
    await api("post", { text: text(), images });
    if (!stage("sent")) dialog.remove();
  };
  main.append(h("p", {}, state.me), field, previews,
    labelled(t("Photo/video", "Foto/Video"), () => later(() => main.append(fileInput(attach)))), labelled(t("Post", "Posten"), send));
  document.body.append(dialog);
  const text = editors.lexical(field, {}, "", true);
  stage("opened");
}

const thumb = (entry) => likeButton(entry, (toggle) =>
  labelled(entry.liked ? t("Remove Like", "„Gefällt mir“ entfernen") : t("Like", "Gefällt mir"), toggle, t("Like", "Gefällt mir")));

function commentForm(post, parent) {
  const field = h("div");
  const send = () => api("comment", { post: post.id, parent: parent?.id ?? null, text: text() });
  field.addEventListener("keydown", (event) => event.key === "Enter" && !event.shiftKey && send());
  const name = parent ? t(`Reply to ${parent.author}`, `Antwort an ${parent.author}`) : t("Write a comment…", "Kommentieren …");
  const text = editors.lexical(field, { "aria-label": name }, parent ? `${parent.author} ` : "", true);
  return h("form", {}, field, labelled(t("Comment", "Kommentieren"), send, "➤"));
}

function comment(post, entry) {
  const reply = () => {
    const form = commentForm(post, entry);
    thread.append(form);
    form.firstChild.focus();
  };
  const query = entry.parent ? `comment_id=${entry.parent}&reply_comment_id=${entry.id}` : `comment_id=${entry.id}`;
  const thread = h("div", {},
    h("div", { role: "article", "aria-label": `${t("Comment by", "Kommentar von")} ${entry.author}` },
      h("a", { role: "link", href: "/someone" }, entry.author), h("div", {}, h("span", { lang: "de", class: "written" }, entry.text)),
      h("a", { href: `${post.url}?${query}` }, "1 h"), thumb(entry), !post.closed && divButton(t("Reply", "Antworten"), reply)),
    paged(repliesTo(post, entry.id).map((one) => comment(post, one)), t("View all 2 replies", "Alle 2 Antworten ansehen"), divButton));
  return thread;
}

function story(post, open) {
  const message = h("div", { "data-ad-preview": "message", class: "written" }, post.text.slice(0, 40));
  if (post.text.length > 40) message.append(divButton(t("See more", "Mehr anzeigen"), () => message.replaceChildren(post.text)));
  const threads = repliesTo(post, null), list = h("div", {}, open && threads.slice(-1).map((one) => comment(post, one)));
  const showAll = () => list.replaceChildren(paged(threads.map((one) => comment(post, one)), t("View more comments", "Weitere Kommentare ansehen"), divButton));
  const order = divButton(t("Most relevant", "Relevanteste zuerst"), () =>
    order.replaceWith(h("div", { role: "menuitem", onclick: showAll }, t("All comments", "Alle Kommentare"))));
  const closed = t(`${post.author} turned off commenting for this post.`, `${post.author} hat die Kommentarfunktion für diesen Beitrag deaktiviert.`);
  return h("div", { role: "article" }, h("h2", {}, post.author), h("a", { href: `${post.url}?__cft__=${Math.random()}` }, "1 h"),
    message, thumb(post), labelled(t("Leave a comment", "Kommentar hinterlassen")),
    open && [threads.length > 0 && order, list, post.closed ? h("p", {}, closed) : commentForm(post)]);
}

start(() => {
  const main = h("div", { role: "main" }), post = postHere();
  const twin = h("div", { role: "dialog", "aria-modal": "true", style: "display: none" }, labelled(t("Post", "Posten")));
  document.body.append(twin, h("div", { role: "navigation" },
    labelled(t("Your profile", "Dein Profil"), null, h("span", { role: "img", "aria-label": state.me }, "◻"))), main);
  if (location.pathname.includes("/posts/")) {
    return main.append(post ? story(post, true) : h("h2", {}, t("This content isn't available right now", "Dieser Inhalt ist momentan nicht verfügbar")));
  }
  const shown = state.posts.filter((one) => location.pathname !== "/me" || one.author === state.me);
  main.append(h("div", { role: "region", "aria-label": t("Create a post", "Beitrag erstellen") },
    divButton(t(`What's on your mind, ${state.me}?`, `Was machst du gerade, ${state.me}?`), () => later(composer))),
    ...shown.map((one) => story(one)));
});
