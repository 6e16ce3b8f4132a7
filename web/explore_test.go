package web_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"erlflow/analysis/wire"
	"erlflow/internal/erltest"
	"erlflow/server"
	"erlflow/server/servertest"
	"erlflow/server/workspace"
)

func TestFromOverviewToAGapAndAlongItsChain(t *testing.T) {
	p := open(t, server.Config{}, "")
	p.see(".stat[aria-current]", "from one process to another")
	assert.NotContains(t, eval[string](p, "location.href"), servertest.Token, "a link that is shared has no token")
	p.see(".figures tbody tr:first-child", "stock") // the worst
	p.click(".figures th a", "Name")
	p.see(".figures tbody tr:first-child", "cart")
	p.click(".segments a", "Functions")
	p.click(`.figures a.badge[href*="stock:serve/2"]`, "gap")

	p.click(".card > .gap", "{ok, Left}")
	p.see(".step[aria-current]", "bound")
	p.see(".source .line.current .picked", "Left")
	p.see(".cell.picked", "{ok, Left}")
	p.see(".inspector footer", "No test takes this route")
	for steps := eval[int](p, `document.querySelectorAll(".step").length`); steps > 1; steps-- {
		before := p.text(".step[aria-current] .rank")
		p.press("j")
		p.until(`find(".step[aria-current] .rank").textContent !== %s`, before)
	}
	p.see(".step", "out of a structure")
	p.see(".source .line.current .picked", "Old")
	p.see(".cell.picked", "Old")

	p.do(chromedp.Reload()) // the address alone brings the view back
	p.see(".cell.picked", "Old")
	p.press("r")
	p.see(".inspector footer", "no flow at level asfm")
}

func TestSourceAndGraphAreLinked(t *testing.T) {
	p := open(t, server.Config{}, "/demo/code?file=src/cart.erl")
	p.click(cell("cart:shipping/2"), "")
	p.click(".cell", "guest")
	p.see(line(17)+".current", "guest")
	p.click(line(20)+" span[data-column]", "max")
	p.see(".cell.picked", "max(Fee - 495, 0)")

	p.click(".segments a", "Named form")
	p.see(".source .line.current", "= max(~Var1~, 0)")
	p.see(".cell.picked", "= max(~Var1~, 0)")
	p.press("n")
	p.miss(".cell", "~")

	p.click(".graph input[type=search]", "")
	p.press("member" + kb.Enter)
	p.see(".cell.found.picked", "member")

	before := eval[string](p, `find(".sheet").style.transform`)
	p.click(`[aria-label="Zoom in"]`, "")
	p.until(`find(".sheet").style.transform !== %s`, before)
}

func TestEdgesAreFollowedAndSwitched(t *testing.T) {
	p := open(t, server.Config{}, "/demo/code?site=checkout:order/4")
	p.see(".sheet .edge.throw", "")
	p.click(".legend button", "throw")
	p.miss(".sheet .edge.throw", "")
	p.click(".legend button", "throw")

	p.click(cell("cart:total/2"), "")
	p.see(".frame", "cart:total/2")
	p.see(".frame", "order/4")
	p.click(".graph header .badge", "total/2")
	p.miss(".frame", "cart:total/2")

	p.click(".sheet .edge.call .reach", "")
	p.see(".cell.picked", "import(Codes)")
	p.press(kb.Backspace)

	p.click(line(16)+" span[data-column]", "throw")
	p.click(".inspector a", "coupon:amount/2")
	p.see(".source .line.current", "too_generous")
	p.see(".cell.picked", "throw(")
	p.click(`[aria-label="Come back"]`, "")
	p.see(".cell.picked", "throw:{bad_coupon, Why}")
}

func TestLettersShowAndHideFlows(t *testing.T) {
	p := open(t, server.Config{}, "/demo/code?site=courier:loop/1")
	p.click(line(34)+" .variable", "Parcel")
	const origins = `[aria-label="Comes from"] a`
	p.see(origins, "checkout.erl")
	p.click(`.letters [aria-label="message"]`, "")
	p.miss(origins, "checkout.erl")
	p.see(origins, "{parcel, Parcel}")
	p.press("m")
	p.click(origins, "checkout.erl")
	p.see(".inspector footer", "Taken 2 times")
}

func TestKeysAlone(t *testing.T) {
	p := open(t, server.Config{}, "/demo/overview")
	p.see(".stat", "")
	p.press("/")
	p.see("dialog .rows", "")
	p.press("cour post")
	p.see("dialog .rows > :only-child", "courier:post/1")
	p.press(kb.Enter)
	p.see(".cell.picked", "import(Parcel)")

	p.press("g")
	for _, next := range []string{"context()", "{parcel, Parcel}", "?MODULE !"} {
		p.press(kb.ArrowDown)
		p.see(".inspector .title", next)
	}
	p.press(kb.Enter) // along the message edge
	p.see(".source .line.current", "receive")
	p.press("c" + kb.ArrowRight)
	p.see(".inspector header", "bound at courier.erl:33")
	p.press(kb.Backspace)
	p.see(".cell.picked", "?MODULE !")

	const background = `getComputedStyle(document.body).backgroundColor`
	light := eval[string](p, background)
	p.press("t")
	p.until(background+" !== %s", light)
	p.press("?")
	p.see("dialog", "Gap")
	p.press(kb.Escape)
	p.miss("dialog", "")
}

func TestSVGIsDownloaded(t *testing.T) {
	p := open(t, server.Config{}, "/demo/code?site=cart:total/2")
	dir := t.TempDir()
	_, err := chromedp.CallBrowser(p.tab, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: dir})
	require.NoError(t, err)
	p.see(".cell", "")
	p.click(`[aria-label="Download as SVG"]`, "")
	require.EventuallyWithT(t, func(t *assert.CollectT) {
		svg, err := os.ReadFile(filepath.Join(dir, "cart-total-2.svg"))
		require.NoError(t, err)
		assert.Contains(t, string(svg), "import(Items, Rules)")
		assert.Contains(t, string(svg), "<style>")
	}, patience, patience/1000)
}

func TestCriteriaChainsAndMarks(t *testing.T) {
	p := open(t, server.Config{}, "/demo/criteria")
	p.see(".card", "Recommended levels")
	p.see(".card", "Registered as")
	p.see(".picks", "shop_tests:")
	p.click(".segments a", "Ranked")
	p.see(".picks", "100")
	p.click(".criteria a", "all-decisions")
	p.click(".requirement button", "Mark infeasible")
	p.see("dialog input", "")
	p.press("a <b>reason" + kb.Enter)
	p.see(".requirement", "a <b>reason")
	p.click("h1 a", "Criteria")
	p.see(".criteria", "1 infeasible")
	p.click(".marks button", "")
	p.miss(".criteria", "infeasible")

	id := p.Upload(map[string]string{"m.erl": "-module(m).\n-export([f/2]).\nf(X, C) ->\n case C of a -> Y = X; b -> Y = X end,\n {Y}.\n"}).ID
	p.Run(id, wire.RunRequest{Calls: []string{"m:f(1, a)"}, Criteria: []string{"all"}})
	eval[string](p, `location.hash = %s`, "/"+id+"/code?file=m.erl")
	p.click(line(5)+" .variable", "Y")
	p.click(`[aria-label="Comes from"] a`, "f(X, C)")
	p.see("select option", "steps, covered")
	p.see("select option", "steps, not covered")
}

func stdlib(t testing.TB, module string) string {
	return filepath.Join(erltest.Text(t, erltest.Eval(t, "code:lib_dir(stdlib)", 0)), "src", module+".erl")
}

func TestHugeModuleOpensFolded(t *testing.T) {
	p := open(t, server.Config{Disk: &workspace.Disk{Paths: []string{stdlib(t, "erl_parse")}}}, "")
	p.click("a", "Browse the code")
	p.see(".overlay", "not drawn")
	p.click(".outline a", "yeccpars2/7")
	p.see(".source .line.current", "yeccpars2(")
	const rows = `document.querySelectorAll(".cell.row").length`
	p.see(".cell.row.folded", "more clauses")
	before := eval[int](p, rows)
	p.click(".cell.row.folded", "more clauses")
	p.until(rows+" > %s", before)
	assert.Less(t, eval[int](p, `document.querySelectorAll(".line, .cell").length`), 400)
}

func TestPagesFitANarrowWindowAndTakeTheFocus(t *testing.T) {
	p := open(t, server.Config{}, "/demo/overview")
	p.do(chromedp.EmulateViewport(400, 800))
	p.see(".stat", "")
	for key, content := range map[string]string{"1": ".figures", "2": "h2 code", "4": "table.criteria", "5": ".result"} {
		p.press(key)
		p.see(content, "")
		p.until(`document.activeElement === find("main")`)
		assert.Empty(t, eval[[]string](p, `[...document.querySelectorAll(".topbar > *, main button, .gap, td.chosen:not(.figures *)")]
			.filter((e) => e.getBoundingClientRect().right > innerWidth).map((e) => e.outerHTML)`), "page %s", key)
	}
}
