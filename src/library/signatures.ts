import type { SECTIONS } from "../verbs/catalog.ts";
import type { Field, Fields, ValueOf, Verb } from "../verbs/define.ts";

type Groups = (typeof SECTIONS)[keyof typeof SECTIONS];
type NamesOf<Group> = Group extends unknown ? keyof Group : never;
type LoaderOf<Name extends string> = Extract<Groups, Record<Name, unknown>>[Name];

/**
 * A value as its JSON reads, with no type left that has a name in our source. The compiler keeps a
 * name for whatever comes through unchanged, so each member of a union is boxed and unboxed, and
 * each key is spelled anew.
 */
type Plain<T> = Unboxed<T extends unknown ? [T] : never>;
type Unboxed<Box> = Box extends [infer T]
  ? T extends readonly (infer Item)[]
    ? Plain<Item>[]
    : T extends object
      ? { -readonly [Key in keyof T as `${Key & string}`]: Plain<T[Key]> }
      : T
  : never;

type Given<F extends Field> = F["type"] extends "duration"
  ? number | `${number}${"ms" | "s" | "m" | "h" | "d"}`
  : ValueOf<F> extends (infer Item)[]
    ? readonly Plain<Item>[]
    : Plain<ValueOf<F>>;

type Needed<All extends Fields> = {
  [Key in keyof All]: All[Key] extends { required: true } ? Key : never;
}[keyof All];

type Merged<T> = T extends unknown ? { [Key in keyof T]: T[Key] } : never;

type InputOf<All extends Fields> = Merged<
  { [Key in Needed<All>]: Given<All[Key]> } & {
    [Key in Exclude<keyof All, Needed<All>>]?: Given<All[Key]> | undefined;
  }
>;

type SignatureOf<Loader> = Loader extends () => Promise<{ default: Verb<infer All, infer Result> }>
  ? { input: InputOf<All>; result: Plain<Result> }
  : never;

const inferred = <T>() => undefined as T;

/**
 * Each verb's input and result. The compiler writes an inferred type out in full, so the published
 * declaration of this value imports nothing.
 */
export const signatures = inferred<{ [Name in NamesOf<Groups>]: SignatureOf<LoaderOf<Name>> }>();
