const section = document.getElementById("rows");
if (section) {
  const [kind, text, count] = ["select", "input", "output"].map((name) => section.querySelector(name));
  const rows = [...section.querySelectorAll("tbody tr")];
  const filter = () => {
    const wanted = text.value.toLowerCase();
    for (const row of rows) {
      const found = [...row.cells].slice(1).some((cell) => cell.textContent.toLowerCase().includes(wanted));
      row.hidden = !found || (kind.value !== "" && row.className !== kind.value);
    }
    count.value = `${rows.filter((row) => !row.hidden).length} of ${rows.length} shown`;
  };
  section.addEventListener("input", filter);
  filter();
}
