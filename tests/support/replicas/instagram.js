const me = state.me.toLowerCase();
const icon = (label) => h("span", { role: "img", "aria-label": label }, "◻");

function composer() {
  const dialog = h("div", { role: "dialog", "aria-label": t("Create new post", "Neuen Beitrag erstellen") });
  const show = (...parts) => later(() => dialog.replaceChildren(...parts));
  const next = (onclick) => divButton(t("Next", "Weiter"), onclick);
  let cropped = true;
  const caption = (image) => {
    const field = h("div"), alt = h("input", { hidden: "", placeholder: t("Write alt text...", "Alternativtext verfassen ...") });
    const share = async () => {
      await api("post", { text: text(), images: [{ ...image, alt: alt.value }], cropped, author: me });
      if (!stage("sent")) show(h("h3", {}, t("Your post has been shared.", "Dein Beitrag wurde geteilt.")));
    };
    const text = editors.lexical(field, { "aria-label": t("Write a caption...", "Bildunterschrift verfassen ...") });
    show(divButton(t("Share", "Teilen"), share), h("img", { src: image.data }), field,
      divButton(t("Accessibility", "Barrierefreiheit"), () => (alt.hidden = false)), alt);
  };
  const crop = (image) => show(next(() => show(h("p", {}, t("Filters", "Filter")), next(() => caption(image)))),
    button(icon(t("Select crop", "Zuschnitt auswählen")), () => dialog.append(divButton("Original", () => (cropped = false)))));
  dialog.append(fileInput(crop), button(t("Select from computer", "Vom Computer auswählen")));
  document.body.append(dialog);
  stage("opened");
}

const heart = (entry) => likeButton(entry, (toggle) =>
  divButton(icon(entry.liked ? t("Unlike", "Gefällt mir nicht mehr") : t("Like", "Gefällt mir")), toggle));

function article(post) {
  let answering = null;
  const field = h("textarea");
  const send = () => {
    const parent = answering && field.value.startsWith(`@${answering.author} `) ? answering.id : null;
    api("comment", { post: post.id, parent, text: field.value, author: me });
  };
  const comment = (entry) => h("ul", {},
    h("li", {}, h("h3", {}, entry.author), h("div", { class: "written" }, entry.text), heart(entry),
      button(t("Reply", "Antworten"), () => later(() => { answering = entry; field.value = `@${entry.author} `; }))),
    paged(repliesTo(post, entry.id).map(comment), t("View replies (2)", "Antworten ansehen (2)"), button));
  const limited = t("Comments on this post have been limited.", "Kommentare zu diesem Beitrag wurden limitiert.");
  return h("article", {}, h("header", {}, h("a", { href: `/${post.author}/` }, post.author)),
    h("h1", { class: "written" }, post.text), h("a", { href: `/${post.author}/p/${post.id}/` }, h("time", {}, "1 h")),
    paged(repliesTo(post, null).map(comment), t("Load more comments", "Weitere Kommentare laden"), button), heart(post),
    post.closed ? h("p", {}, limited) : h("form", {}, field, divButton(t("Post", "Posten"), send)));
}

start(() => {
  const submenu = () => nav.append(h("a", { href: "#", onclick: composer }, t("Post", "Beitrag")));
  const nav = h("nav", {}, h("a", { href: "#", onclick: state.submenu ? submenu : composer }, icon(t("New post", "Neuer Beitrag"))),
    h("a", { href: `/${me}/` }, h("img", { alt: t(`${me}'s profile picture`, `${me}s Profilbild`) })));
  const main = h("main"), post = postHere();
  document.body.append(nav, main);
  if (location.pathname.includes("/p/")) {
    main.append(post ? article(post) : h("p", {}, t("Sorry, this page isn’t available.", "Diese Seite ist leider nicht verfügbar.")));
  } else if (location.pathname === `/${me}/`) {
    const own = state.posts.filter((one) => one.author === me);
    main.append(h("header", {}, me), ...own.map((one) => h("a", { href: `/${me}/p/${one.id}/` }, h("img", { alt: "Photo" }))));
  } else {
    const nag = h("div", { role: "dialog" }, button(t("Not Now", "Jetzt nicht"), () => nag.remove()));
    document.body.append(nag);
  }
});
