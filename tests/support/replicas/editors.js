// Each function turns an element into a real editor, and returns a function that gives the text of the editor's own model.
import Quill from "quill";
import { Editor } from "@tiptap/core";
import StarterKit from "@tiptap/starter-kit";
import { createEditor, $getRoot, $createParagraphNode, $createTextNode } from "lexical";
import { registerPlainText } from "@lexical/plain-text";
import { registerRichText } from "@lexical/rich-text";

function label(element, attributes) {
  for (const [name, value] of Object.entries({ role: "textbox", ...attributes })) element.setAttribute(name, value);
  element.style.whiteSpace = "pre-wrap";
}

window.editors = {
  quill(element, attributes, text = "") {
    const quill = new Quill(element);
    // Quill asks the document for the caret, which a shadow root hides from it.
    quill.selection.getNativeRange = () => {
      const selection = element.getRootNode().getSelection?.();
      return selection?.rangeCount ? quill.selection.normalizeNative(selection.getRangeAt(0)) : null;
    };
    quill.selection.hasFocus = () => element.getRootNode().activeElement === quill.root;
    label(quill.root, attributes);
    quill.setText(text);
    return () => quill.getText().replace(/\n$/, "");
  },

  tiptap(element, attributes, text = "") {
    const content = text && { type: "doc", content: [{ type: "paragraph", content: [{ type: "text", text }] }] };
    const marks = { bold: false, italic: false, strike: false, code: false };
    const blocks = { heading: false, bulletList: false, orderedList: false, blockquote: false, horizontalRule: false };
    const editor = new Editor({
      element,
      content,
      extensions: [StarterKit.configure({ ...marks, ...blocks })],
      editorProps: { attributes: { role: "textbox", ...attributes } },
    });
    return () => editor.getText({ blockSeparator: "\n" });
  },

  lexical(element, attributes, text = "", rich = false) {
    const editor = createEditor({ namespace: "replica", onError: (error) => { throw error; } });
    label(element, { contenteditable: "true", ...attributes });
    editor.setRootElement(element);
    (rich ? registerRichText : registerPlainText)(editor);
    editor.update(() => $getRoot().append($createParagraphNode().append($createTextNode(text))));
    return () => editor.getEditorState().read(() => $getRoot().getChildren().map((block) => block.getTextContent()).join("\n"));
  },
};
