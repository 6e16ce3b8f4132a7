package web_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"erlflow/server"
	"erlflow/server/servertest"
)

// chromium is the one browser of all tests. chromedp turns its sandbox off only for root, who cannot start it otherwise.
var chromium context.Context

func TestMain(m *testing.M) {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.DisableGPU, chromedp.WindowSize(1440, 1000),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.WSURLReadTimeout(patience))
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	chromium, _ = chromedp.NewContext(allocator)
	status := 1
	if err := chromedp.Do(chromium); err != nil {
		fmt.Fprintln(os.Stderr, "the tests need Chromium:", err)
	} else {
		status = m.Run()
	}
	release()
	os.Exit(status)
}

const patience = time.Minute

// A page is a tab on a server of its own. Any error in its console fails the test.
type page struct {
	*servertest.Server
	t   testing.TB
	tab context.Context

	mu     sync.Mutex
	errors []string
}

func open(t testing.TB, config server.Config, fragment string) *page {
	p := &page{Server: servertest.Start(t, config), t: t}
	tab, closeTab := chromedp.NewContext(chromium, chromedp.WithListener(p.listen))
	p.tab = tab
	t.Cleanup(func() {
		errors := p.takeErrors()
		closeTab()
		require.Empty(t, errors, "the console has errors")
	})
	p.do(chromedp.Navigate(p.URL + "/?token=" + servertest.Token + "#" + fragment))
	return p
}

func (p *page) listen(event any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch e := event.(type) {
	case *runtime.EventExceptionThrown:
		p.errors = append(p.errors, e.ExceptionDetails.Text+" "+e.ExceptionDetails.Exception.Description)
	case *runtime.EventConsoleAPICalled:
		p.errors = append(p.errors, fmt.Sprint("console.", e.Type))
	case *log.EventEntryAdded:
		if e.Entry.Level == "error" {
			p.errors = append(p.errors, e.Entry.Text+" "+e.Entry.URL)
		}
	}
}

func (p *page) takeErrors() (errors []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	errors, p.errors = p.errors, nil
	return errors
}

func (p *page) do(actions ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	require.NoError(p.t, chromedp.Do(p.tab, actions...))
}

// eval returns the value of an expression, in which each %s is an argument as JSON.
// find(selector, text) is the first element that matches and has the text.
func eval[T any](p *page, expression string, args ...any) T {
	p.t.Helper()
	for i, arg := range args {
		text, err := json.Marshal(arg)
		require.NoError(p.t, err)
		args[i] = text
	}
	const find = `const find = (selector, text = "") => [...document.querySelectorAll(selector)].find((e) => e.textContent.includes(text));`
	value, err := chromedp.Run(p.tab, chromedp.Evaluate[T]("{"+find+fmt.Sprintf(expression, args...)+"}", chromedp.EvalAwaitPromise))
	require.NoError(p.t, err, expression)
	return value
}

// until waits for an expression to hold.
func (p *page) until(expression string, args ...any) {
	p.t.Helper()
	for deadline := time.Now().Add(patience); !eval[bool](p, "!!("+expression+")", slices.Clone(args)...); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.t.Fatalf("%s never held for %q at %s", expression, args, eval[string](p, `location.hash + "\n" + document.body.innerText`))
		}
	}
}

// see waits for an element that has some text, and for the page to settle.
func (p *page) see(selector, text string) {
	p.t.Helper()
	p.until(`find(%s, %s) && !find('[aria-busy="true"], .waiting')`, selector, text)
}

func (p *page) miss(selector, text string) {
	p.t.Helper()
	p.until(`!find(%s, %s)`, selector, text)
}

// click clicks with the mouse, so the element must really be in reach.
func (p *page) click(selector, text string) {
	p.t.Helper()
	p.see(selector, text)
	at := eval[[2]float64](p, `const e = find(%s, %s); if (!e.closest(".canvas")) e.scrollIntoView({block: "nearest"});
		const r = e.getBoundingClientRect(); [r.x + r.width / 2, r.y + r.height / 2]`, selector, text)
	p.do(chromedp.MouseClickXY(at[0], at[1]))
}

// press sends each key with its text in one event, as a keyboard does, so that the page can prevent the typing.
func (p *page) press(keys string) {
	p.t.Helper()
	for _, key := range keys {
		events := kb.Encode(key)
		down, up := events[0], events[len(events)-1]
		down.Text = events[1].Text
		for _, event := range []*input.DispatchKeyEventParams{down, up} {
			_, err := chromedp.Call(p.tab, input.DispatchKeyEvent, *event)
			require.NoError(p.t, err)
		}
	}
}

// insert puts text where the cursor is, as a paste does.
func (p *page) insert(text string) {
	p.t.Helper()
	_, err := chromedp.Call(p.tab, input.InsertText, input.InsertTextParams{Text: text})
	require.NoError(p.t, err)
}

func (p *page) text(selector string) string {
	p.t.Helper()
	p.see(selector, "")
	return eval[string](p, `find(%s).textContent`, selector)
}

// cell is the selector of a node or a row in the graph.
func cell(id string) string { return `.cell[data-id="` + id + `"]` }

// line is the selector of a line of the source.
func line(number int) string { return fmt.Sprintf(`.source .line[data-line="%d"]`, number) }
