import type { Context } from "../flows/context.ts";
import { asMuError, EXIT, type MuError } from "../model/errors.ts";
import type { Fields, Input, Verb } from "./define.ts";

/** What any face reports for something that a verb threw. */
export async function explain(
  thrown: unknown,
  context: Context,
  verb: Verb,
  input: Input<Fields>,
): Promise<MuError> {
  const error = asMuError(thrown);
  if (error.exitCode !== EXIT.notFound) return error;
  const { withSuggestion } = await import("./did-you-mean.ts");
  return withSuggestion(error, context, verb.input, input);
}

/** Runs a verb once. A result may be worth having and still be no success. */
export async function invoke(context: Context, verb: Verb, input: Input<Fields>) {
  const result = (await verb.elsewhere?.(context, input)) ?? (await verb.run(context, input));
  return { result, exitCode: verb.exitCode?.(result, input) ?? EXIT.ok };
}
