/** An actor, as "type/id". The id may contain slashes. */
export type Address = string;

/** The address of an actor. A slash in `type` is refused, as it would name an actor of another type. */
export function at(type: string, id: string): Address {
  if (type.includes("/")) throw new TypeError(`${JSON.stringify(type)} is not a type's name; remove its slash`);
  return `${type}/${id}`;
}

/** The part before the first slash. */
export const typeOf = (address: Address): string => address.slice(0, slashOf(address));

/** The part after the first slash. */
export const idOf = (address: Address): string => address.slice(slashOf(address) + 1);

function slashOf(address: Address): number {
  const slash = address.indexOf("/");
  if (slash < 0) throw new TypeError(`${JSON.stringify(address)} is not an address; use "type/id"`);
  return slash;
}
