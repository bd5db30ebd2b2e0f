import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";

const link = (href: string | undefined, text: React.ReactNode) =>
  href ? (
    <a href={href} rel="noreferrer nofollow" target="_blank">
      {text}
    </a>
  ) : (
    text
  );

const COMPONENTS: Components = {
  a: ({ href, children }) => link(href, children),
  // Loading an image would tell another host who is reading.
  img: ({ src, alt }) => link(src, alt || "image"),
  input: ({ checked }) => (checked ? "☑" : "☐"),
  h1: "h3",
  h2: "h3",
};

/** HTML in it shows as the text that it is, and a link can only be to the web or to mail. */
export function Markdown({ children }: { children: string }) {
  return (
    <div className="markdown">
      <ReactMarkdown remarkPlugins={[remarkGfm]} components={COMPONENTS}>
        {children}
      </ReactMarkdown>
    </div>
  );
}
