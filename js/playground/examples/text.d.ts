// The bundler gives these files as their text.

declare module "*.policy" {
  const text: string;
  export default text;
}

declare module "*.jsonl" {
  const text: string;
  export default text;
}

declare module "*.txt" {
  const text: string;
  export default text;
}
