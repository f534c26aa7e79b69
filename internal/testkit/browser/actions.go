package browser

import (
	"encoding/json"
	"fmt"
	"time"
)

// waitTimeout is how long a page gets to reach a state that a test waits for.
const waitTimeout = 2 * time.Minute

// Visit goes to a URL.
func (tab *Tab) Visit(url string) { tab.must("Page.navigate", object{"url": url}) }

// Resize makes the window so many pixels wide.
func (tab *Tab) Resize(width int) {
	tab.must("Emulation.setDeviceMetricsOverride", object{"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false})
}

// Await waits until a JavaScript expression is truthy, and returns it as a string.
func (tab *Tab) Await(expression string) string {
	tab.t.Helper()
	for deadline := time.Now().Add(waitTimeout); time.Now().Before(deadline); {
		// Each try waits for the next frame. One that throws or meets a navigation gives "".
		if value := tab.evaluate(`new Promise(requestAnimationFrame).then(() => ` + expression + `).then((v) => String(v || ""), () => "")`); value != "" {
			return value
		}
	}
	tab.t.Fatalf("waited in vain for %s\nThe page says:\n%s", expression, tab.evaluate("document.body.innerText"))
	return ""
}

func (tab *Tab) evaluate(expression string) string {
	reply := tab.call("Runtime.evaluate", object{"expression": expression, "awaitPromise": true})
	if reply.Error != nil {
		return ""
	}
	var evaluated struct{ Result struct{ Value string } }
	tab.check(json.Unmarshal(reply.Result, &evaluated))
	return evaluated.Result.Value
}

// See waits until the page shows each of the texts.
func (tab *Tab) See(texts ...string) {
	tab.t.Helper()
	for _, text := range texts {
		tab.Await(fmt.Sprintf("document.body.innerText.includes(%q)", text))
	}
}

// Press puts the focus on the visible control that has a text, and presses Enter. It
// fails for a control that cannot take the focus, and so cannot be used by keyboard.
func (tab *Tab) Press(text string) {
	tab.t.Helper()
	tab.Await(fmt.Sprintf(`[...document.querySelectorAll("a, button, summary, [role=button]")].some((control) =>
		control.textContent.includes(%q) && (control.focus(), document.activeElement === control))`, text))
	for _, key := range []object{{"type": "keyDown", "text": "\r"}, {"type": "keyUp"}} {
		key["key"] = "Enter"
		key["windowsVirtualKeyCode"] = 13
		tab.must("Input.dispatchKeyEvent", key)
	}
}

// Type replaces what is in the field that a CSS selector names.
func (tab *Tab) Type(selector, text string) {
	tab.t.Helper()
	tab.Await(fmt.Sprintf(`((field) => (field.focus(), field.select(), document.activeElement === field))(document.querySelector(%q))`, selector))
	tab.must("Input.insertText", object{"text": text})
}
