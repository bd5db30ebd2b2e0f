import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig(({ command }) => ({
  base: command === "build" ? "/static/" : "/",
  plugins: [react()],
  resolve: { tsconfigPaths: true },
  css: { modules: { localsConvention: "camelCaseOnly" } },
  worker: { format: "es" },
  build: { outDir: "../src/dyeline/server/static", emptyOutDir: true, assetsDir: "", reportCompressedSize: false },
  // The server compares a request's Origin with its Host, so the proxy must keep both.
  server: { proxy: { "^/(api|access)/": { target: "http://127.0.0.1:8420", changeOrigin: false } } },
}));
