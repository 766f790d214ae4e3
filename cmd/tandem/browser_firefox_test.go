package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"testing"

	"tandem/scripts/testkit"
)

// A firefox is headless Firefox, worked through geckodriver's WebDriver
// protocol. Its value is the address that commands go under.
type firefox string

type object = map[string]any

// offline keeps Firefox from sending telemetry, or any other request of its own.
var offline = object{
	"app.normandy.enabled":                       false,
	"app.update.disabledForTesting":              true,
	"browser.region.network.url":                 "",
	"datareporting.healthreport.uploadEnabled":   false,
	"datareporting.policy.dataSubmissionEnabled": false,
	"datareporting.usage.uploadEnabled":          false,
	"dom.push.connection.enabled":                false,
	"media.gmp-manager.updateEnabled":            false,
	"network.captive-portal-service.enabled":     false,
	"network.connectivity-service.enabled":       false,
	"network.dns.disabled":                       true,
	"network.proxy.type":                         0,
	"network.trr.mode":                           5,
	"services.settings.server":                   "data:,#remote-settings-dummy/v1",
	"toolkit.telemetry.enabled":                  false,
	"toolkit.telemetry.unified":                  false,
}

func startFirefox(t testing.TB) firefox {
	t.Helper()
	binary := testkit.Program(t, "firefox")
	port := strconv.Itoa(testkit.Ports(t, 1)[0])
	cmd := exec.Command(testkit.Program(t, "geckodriver"), "--host", "127.0.0.1", "--port", port, "--websocket-port", "0")
	// With the second, Firefox stops rather than connect to another machine.
	cmd.Env = append(os.Environ(), "HOME="+t.TempDir(), "MOZ_DISABLE_NONLOCAL_CONNECTIONS=1")
	server := testkit.Start(t, cmd)
	root := firefox("http://127.0.0.1:" + port)
	server.Await(t, "geckodriver", func() bool { return root.call(http.MethodGet, "/status", nil, new(any)) == nil })

	options := object{"binary": binary, "args": []string{"-headless", "-width", "1280", "-height", "900"}, "prefs": offline}
	request := object{"capabilities": object{"alwaysMatch": object{"moz:firefoxOptions": options}}}
	var session struct{ SessionID string }
	if err := root.call(http.MethodPost, "/session", request, &session); err != nil {
		t.Fatalf("%v\n%s", err, server.Log())
	}
	f := root + "/session/" + firefox(session.SessionID)
	t.Cleanup(func() { testkit.Must(t, f.call(http.MethodDelete, "", nil, new(any))) })
	return f
}

func (f firefox) call(method, path string, body object, value any) error {
	data, err := json.Marshal(body)
	if err != nil {
		return err
	}
	request, err := http.NewRequest(method, string(f)+path, bytes.NewReader(data))
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	var reply struct{ Value json.RawMessage }
	if err := json.NewDecoder(response.Body).Decode(&reply); err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s %s: %s", path, data, reply.Value)
	}
	return json.Unmarshal(reply.Value, value)
}

func (f firefox) navigate(address string) error {
	return f.call(http.MethodPost, "/url", object{"url": address}, new(any))
}

func (f firefox) evaluate(expression string) (value json.RawMessage, err error) {
	err = f.call(http.MethodPost, "/execute/sync", object{"script": "return " + expression, "args": []any{}}, &value)
	return value, err
}

func (f firefox) click(selector string) error { return f.act(selector, "click", object{}) }

func (f firefox) typeInto(selector, text string) error {
	return f.act(selector, "value", object{"text": text})
}

func (f firefox) act(selector, action string, body object) error {
	var found struct {
		ID string `json:"element-6066-11e4-a52e-4f735466cecf"`
	}
	if err := f.call(http.MethodPost, "/element", object{"using": "css selector", "value": selector}, &found); err != nil {
		return err
	}
	return f.call(http.MethodPost, "/element/"+found.ID+"/"+action, body, new(any))
}
