// Declares what the tests need of a browser.

export type Key = "/" | "f" | "t" | "Enter" | "Escape" | "Tab";

export interface Driver {
  /** The errors and messages that the page has logged. */
  complaints: unknown[];
  /** The addresses that the page has requested, if the browser tells. */
  requests: string[];
  visit(url: string): Promise<void>;
  /** Evaluates an expression in the page, and waits for it if it is a promise. */
  evaluate(expression: string): Promise<unknown>;
  type(text: string): Promise<void>;
  press(key: Key): Promise<void>;
  resize(width: number, height: number): Promise<void>;
  preferScheme(scheme: "light" | "dark"): Promise<void>;
  /** Returns a PNG picture of the window, in base64. */
  screenshot(): Promise<string>;
  quit(): Promise<void>;
}
