export { default as width } from "string-width";
