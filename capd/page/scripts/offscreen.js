// What is drawn only while it is on the screen: frames of other origins, and a virtual list.
// Uses exposure.js.
stage => {
  const { jump } = stage;
  const isForeign = element => /^(iframe|object|embed)$/.test(element.localName)
    && (!element.contentDocument || everything(element.contentDocument).some(isForeign));
  const scrollsAlong = element => ![element, ...ancestors(element)].some(each => floats(each));
  const shy = everything(document).filter(element => isForeign(element) && element.checkVisibility());
  if (stage.virtualList) shy.push(stage.virtualList);

  return {
    boxes: () => shy.filter(scrollsAlong).map(each => letThrough(each, each.getBoundingClientRect()).toJSON()),

    async scrollBy(dx, dy) {
      jump(scrollY + dy, scrollX + dx);
      await frame();
      if (stage.virtualList) await stage.tour.rest();
      for (const each of shy.filter(scrollsAlong)) hideWhatFloatsOver(stage, each, each.getBoundingClientRect());
    },
  };
}
