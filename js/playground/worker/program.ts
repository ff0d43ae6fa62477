// The little that the page reads from a built pack.

type Rules = { id: string; description?: string }[];

interface Program {
  rules?: Rules;
  guards?: Rules;
  concepts?: unknown[];
}

export function programOf(pack: string): Program {
  return (JSON.parse(pack) as { hedgerow: { program: Program } }).hedgerow.program;
}

/** The first paragraph of each rule's documentation, by its id. */
export function descriptionsOf(pack: string): Map<string, string> {
  const { rules = [], guards = [] } = programOf(pack);
  return new Map([...rules, ...guards].map(({ id, description = "" }) => [id, description.split("\n\n")[0] ?? ""]));
}
